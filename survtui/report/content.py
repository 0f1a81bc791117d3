"""What a report says. It holds summaries only, never a row of data."""

from collections.abc import Iterator
from dataclasses import replace

from survtui.engine.setup import require_unchanged, study_of
from survtui.errors import SurvtuiError
from survtui.present import plots
from survtui.present.glance import OPERATING_TITLE
from survtui.present.labels import title_of
from survtui.present.sheets import main_sheets
from survtui.report import figures
from survtui.report.document import Bullets, Code, Figure, Heading, Paragraph, Part, Table
from survtui.report.methods import methods_section
from survtui.report.results import MOST_PANELS, of_the_first, sheet_section
from survtui.report.selections import selections_section
from survtui.report.solutions import solutions_section
from survtui.report.trial import power_curves
from survtui.results.run import Results
from survtui.study.loading import Study


def report_parts(results: Results) -> Iterator[Part]:
    manifest = results.manifest
    yield Heading(1, manifest.title or manifest.name)
    if results.is_unfinished:
        yield Paragraph(f"This run is unfinished: it has {results.done:,} of {results.total:,} replicates.")
    try:
        study = study_of(results.folder)
    except SurvtuiError as error:
        study = None
        yield Paragraph(f"The methods cannot be described here: {error}.")
    if study:
        study = _study_as_run(results, study)
        yield from methods_section(study, results)

    yield Heading(2, "Results")
    yield Paragraph(" ".join(results.footnotes()))
    yield from solutions_section(results)
    for sheet in main_sheets(results) if results.total else ():
        yield from sheet_section(sheet)
        if sheet.title == OPERATING_TITLE:
            yield from power_curves(results)
    yield from _densities(results)
    yield from selections_section(results, study)
    if failures := results.failures().most_common():
        yield Heading(3, "Failures")
        rows = [[method, status, f"{total:,}"] for (method, status), total in failures]
        yield Table("Failed replicates, by method and cause.", [["Method", "Cause", "Replicates"], *rows])

    yield Heading(2, "Reproducing this study")
    versions = {**manifest.versions, **manifest.numerics}
    yield Bullets([f"{name}: {version}" for name, version in versions.items()])
    yield Paragraph(f"The run started at {manifest.created}. In its folder, this command runs it again:")
    yield Code(results.rerun_command(from_inside=True))


def _study_as_run(results: Results, study: Study) -> Study:
    """With each scenario at its solution."""
    require_unchanged(results.folder, study, "a report would not describe what ran")
    solved = tuple(study.scenario_at(each.index + 1, each.solved_value) for each in results.scenarios)
    return replace(study, scenarios=solved)


def _densities(results: Results) -> Iterator[Part]:
    for term in results.manifest.estimands:
        drawn = [plot for each in results.scenarios[:MOST_PANELS] if (plot := plots.estimate_densities(each, term))]
        if drawn:
            yield Heading(3, f"Estimates and intervals for {term}")
            caption = f"The density of each method's estimates{of_the_first(results, len(drawn))}."
            yield Figure(f"{caption} The dashed upright line is the true value.", figures.panels(drawn, "Density"))
        yield from _zip_plots(results, term)


def _zip_plots(results: Results, term: str) -> Iterator[Part]:
    drawn, across, shown = list[plots.Plot](), 1, 0
    for scenario in results.scenarios:
        row = [plot for method in results.manifest.methods if (plot := plots.zip_plot(scenario, method, term, 300))]
        if drawn and len(drawn) + len(row) > MOST_PANELS:
            break
        for plot in row:
            plot.title = f"{title_of(scenario)}\n{plot.title}".replace(", ", "\n").strip()
        drawn, across, shown = drawn + row, max(across, len(row)), shown + 1
    if drawn:
        caption = (
            f"Zip plots of the 95% intervals{of_the_first(results, shown)}. Those in orange miss the true value, "
            "which is the upright line. At 95% coverage, only those above the dashed line miss."
        )
        yield Figure(caption, figures.zip_plots(drawn, 4 if across % 2 == 0 else 3))
