"""What the helper process does for the Design, Run and Results screens."""

import math
from functools import lru_cache
from pathlib import Path

from survtui import text
from survtui.engine import inspection, preview, recreate
from survtui.engine.solvable import check_ends, check_solved_stat
from survtui.methods.kaplan_meier import Curve
from survtui.present.design import LookFacts
from survtui.present.labels import scenario_name
from survtui.present.plots import Plot, survival_plot
from survtui.present.views import Inspected
from survtui.results.run import Results
from survtui.store.folder import RunFolder
from survtui.study.loading import Study, parse_study

_MOST_LOOKS = 4


@lru_cache(maxsize=1)
def _study(study_text: str, folder: Path) -> Study:
    return parse_study(study_text, folder=folder)


def preview_scenario(
    study_text: str, folder: Path, number: int
) -> tuple[Plot, str, list[tuple[str, str]], dict[str, float]]:
    """The Kaplan-Meier curve of one sample, a trial's analyses, labelled figures, and the true values."""
    study = _study(study_text, folder)
    check_solved_stat(study)
    check_ends(study, study.scenario(number))
    source = preview.source_of(study, number)
    facts, sample = preview.scenario_facts(study, number), preview.draw(source, 1)
    plot = survival_plot({"": Curve(sample.data)}, with_band=False)
    plot.title = scenario_name([factor.column for factor in study.factors], source.scenario.levels)
    figures = [("Censored", f"{facts.censored:.1%}"), ("Events", f"{facts.events:,.0f} of {facts.rows:,}")]
    if facts.looks:
        figures = []
    if facts.competing:
        figures.append(("Competing", f"{sum(facts.competing.values()):,.0f} events"))
    if facts.seen:
        figures.append(("Seen", f"{facts.seen:.0%} reach entry"))
    if facts.calibration.horizon:
        figures.append(("Horizon", text.number(facts.calibration.horizon)))
    if study.solve:
        figures.append(("Search", " to ".join(map(str, study.solve.ends))))
    figures += [("Scenarios", f"{len(study.scenarios):,}"), ("Fits", f"{preview.fits_of(study):,}")]
    return plot, _timeline(facts.looks), figures, facts.true_values


def _timeline(looks: list[LookFacts]) -> str:
    """The lines that fit beside a form: the first looks, and the final analysis."""
    numbered = [(number, look) for number, look in enumerate(looks, 1) if not math.isnan(look.bound)]
    if len(numbered) > _MOST_LOOKS:
        numbered = [*numbered[: _MOST_LOOKS - 1], numbered[-1]]
    rows = [
        [str(number), text.number(look.date, 3), f"{look.enrolled:.0f}", f"{look.events:.0f}", f"{look.bound:.2f}"]
        for number, look in numbered
    ]
    return text.aligned([["#", "date", "in", "events", "z"], *rows]) if rows else ""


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
