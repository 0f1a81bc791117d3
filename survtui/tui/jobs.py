"""What the helper process does for the Design, Run and Results screens."""

import math
from functools import lru_cache
from pathlib import Path

from survtui import text
from survtui.core.estimates import CURVE_MEASURES
from survtui.engine import cautions, inspection, preview, recreate
from survtui.engine.solvable import check_ends, check_solved_stat
from survtui.engine.true_curves import true_plots
from survtui.methods.kaplan_meier import Curve
from survtui.present.factor_words import factor_in_sentence
from survtui.present.labels import scenario_title
from survtui.present.plots import survival_plot
from survtui.present.preview_panel import Previewed
from survtui.present.study_summary import summary_of
from survtui.present.views import Inspected
from survtui.results.run import Results
from survtui.store.folder import RunFolder
from survtui.study.estimand_words import meaning_of
from survtui.study.loading import Study, parse_study
from survtui.study.scenario import Scenario, WantedTruth

_LARGEST_LOG_RATIO = 100


@lru_cache(maxsize=1)
def _study(study_text: str, folder: Path) -> Study:
    return parse_study(study_text, folder=folder)


def preview_scenario(study_text: str, folder: Path, number: int) -> Previewed:
    study = _study(study_text, folder)
    scenario = study.scenario(number)
    check_solved_stat(study)
    check_ends(study, scenario)
    facts = preview.scenario_facts(study, number)
    if scenario.time:
        plots = true_plots(scenario, facts.calibration.censoring_time)
    else:
        sample = preview.draw(preview.source_of(study, number), 1)
        plots = [survival_plot({"": Curve(sample.data)}, with_band=False)]
    name = f"Scenario {number:,}/{len(study.scenarios):,} (F7)" if study.factors else "Preview"
    levels = scenario_title([factor.column for factor in study.factors], scenario.levels)
    truths = {
        wanted.estimand.name: _truth(scenario, wanted, facts.true_values[wanted.estimand.name])
        for wanted in scenario.estimands
    }
    accrual = scenario.trial.accrual if scenario.trial else 0
    warnings, words = _warnings(study, scenario, facts), summary_of(study, scenario)
    return Previewed(name, levels, warnings, words, plots, accrual, facts.looks, truths, _figures(study, facts))


def _warnings(study: Study, scenario: Scenario, facts: preview.ScenarioFacts) -> list[str]:
    warnings = [cautions.on_shortfall(scenario, facts), cautions.on_horizons(study, scenario)]
    if study.solve:
        warnings.insert(0, f"Figures here use a stand-in for {factor_in_sentence(study.solve.setting)}.")
    return list(filter(None, warnings))


def _truth(scenario: Scenario, wanted: WantedTruth, value: float) -> tuple[str, str]:
    meaning = meaning_of(scenario, wanted)
    if wanted.estimand.measure not in CURVE_MEASURES and abs(value) < _LARGEST_LOG_RATIO:
        meaning = f"a ratio of {math.exp(value):.3g}; {meaning}"
    return text.number(value), meaning


def _figures(study: Study, facts: preview.ScenarioFacts) -> list[tuple[str, str]]:
    figures = []
    if not facts.looks:
        figures += [("Censored", f"{facts.censored:.1%}"), ("Events", f"{facts.events:,.0f} of {facts.rows:,}")]
    if facts.competing:
        figures.append(("Competing", f"{sum(facts.competing.values()):,.0f} events"))
    if facts.seen:
        figures.append(("Seen", f"{facts.seen:.0%} reach entry"))
    if facts.calibration.horizon:
        figures.append(("Horizon", text.number(facts.calibration.horizon)))
    if study.solve:
        figures.append(("Search", " to ".join(map(str, study.solve.ends))))
    return [*figures, ("Scenarios", f"{len(study.scenarios):,}"), ("Fits", f"{preview.fits_of(study):,}")]


def expected_seconds(study_text: str, folder: Path, workers: int | None) -> float:
    return preview.expected_seconds(_study(study_text, folder), workers)


def inspect_replicate(path: Path, scenario: int, replicate: int, fit: bool) -> Inspected:
    return inspection.inspect(path, scenario, replicate, fit)


def export_replicate(path: Path, scenario: int, replicate: int, to: Path) -> None:
    recreate.export_data(path, scenario, replicate, to)


def export_run(path: Path, to: Path) -> list[Path]:
    return Results(RunFolder(path)).export(to)


def report_run(path: Path, to: Path) -> Path:
    from survtui.report.writing import write_report

    return write_report(Results(RunFolder(path)), to)
