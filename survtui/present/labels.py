"""How scenarios are named."""

from collections.abc import Iterable


def level_text(level: object) -> str:
    if isinstance(level, float):
        return f"{level:.10g}"
    return str(level)


def scenario_name(factors: Iterable[str], levels: Iterable[object]) -> str:
    return ", ".join(f"{factor} = {level_text(level)}" for factor, level in zip(factors, levels))
