"""How scenarios are named."""

from collections.abc import Iterable

from survtui.present.factor_words import factor_title
from survtui.results.scenario import ScenarioResults


def level_text(level: object) -> str:
    if isinstance(level, float):
        return f"{level:.10g}"
    return str(level)


def scenario_name(factors: Iterable[str], levels: Iterable[object]) -> str:
    return ", ".join(f"{factor} = {level_text(level)}" for factor, level in zip(factors, levels))


def scenario_title(factors: Iterable[str], levels: Iterable[object]) -> str:
    """Its name in words."""
    return ", ".join(f"{factor_title(factor)}: {level_text(level)}" for factor, level in zip(factors, levels))


def solved_text(scenario: ScenarioResults) -> str:
    """The scenario's value of the setting that is solved for."""
    if scenario.search.solution is None:
        return "not yet"
    if scenario.solved_value is None:
        return "none"
    return level_text(scenario.solved_value)


def _settings_of(scenario: ScenarioResults) -> tuple[list[str], list[str | float]]:
    """Its levels, and the solved value that its results belong to."""
    factors, levels = list(scenario.manifest.factors), list(scenario.info.levels)
    if scenario.manifest.solve and scenario.solved_value is not None:
        factors.append(scenario.manifest.solve.setting)
        levels.append(scenario.solved_value)
    return factors, levels


def name_of(scenario: ScenarioResults) -> str:
    return scenario_name(*_settings_of(scenario))


def title_of(scenario: ScenarioResults) -> str:
    return scenario_title(*_settings_of(scenario))
