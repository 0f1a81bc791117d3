"""What a report says. It holds summaries only, never a row of data."""

from collections.abc import Iterator
from dataclasses import replace

from survtui import text
from survtui.engine.setup import require_unchanged, study_of
from survtui.errors import SurvtuiError
from survtui.present import plots
from survtui.present.labels import name_of
from survtui.present.overview import Overview
from survtui.present.selections import most_selected
from survtui.present.stats import Stat, stats_of
from survtui.report import figures
from survtui.report.document import Bullets, Code, Figure, Heading, Paragraph, Part, Table
from survtui.report.methods import methods_section
from survtui.report.solutions import solutions_section
from survtui.report.trial import operating_section
from survtui.results.run import Results

_MOST_PANELS = 12
_MOST_ROWS = 300
_MOST_COLUMNS = 5  # besides the factors, so that a table fits a page


def report_parts(results: Results) -> Iterator[Part]:
    manifest = results.manifest
    yield Heading(1, manifest.title or manifest.name)
    if results.is_unfinished:
        yield Paragraph(f"This run is unfinished: it has {results.done:,} of {results.total:,} replicates.")
    yield from _methods(results)

    yield Heading(2, "Results")
    yield Paragraph(" ".join(results.footnotes()))
    yield from solutions_section(results)
    yield from operating_section(results)
    for stat in stats_of(results):
        if not stat.is_of_stops and results.total:
            yield from _stat(results, stat)
    yield from _zip_plots(results)
    yield from _selections(results)
    if failures := results.failures().most_common():
        yield Heading(3, "Failures")
        rows = [[method, status, f"{total:,}"] for (method, status), total in failures]
        yield Table("Failed replicates, by method and cause.", [["method", "status", "replicates"], *rows])

    yield Heading(2, "Reproducing this study")
    versions = {**manifest.versions, **manifest.numerics}
    yield Bullets([f"{name}: {version}" for name, version in versions.items()])
    yield Paragraph(f"The run started at {manifest.created}. In its folder, this command runs it again:")
    yield Code(results.rerun_command(from_inside=True))


def _methods(results: Results) -> Iterator[Part]:
    try:
        study = study_of(results.folder)
    except SurvtuiError as error:
        yield Paragraph(f"The methods cannot be described here: {error}.")
        return
    require_unchanged(results.folder, study, "a report would not describe what ran")
    solved = tuple(study.scenario_at(each.index + 1, each.solved_value) for each in results.scenarios)
    yield from methods_section(replace(study, scenarios=solved), results)


def _stat(results: Results, stat: Stat) -> Iterator[Part]:
    overview = Overview(results, stat)
    rows = overview.rows[:_MOST_ROWS]
    yield Heading(3, stat.title)
    if len(rows) == 1 and (verdict := overview.verdict(rows[0])):
        yield Paragraph(verdict)
    caption = f"{stat.title}, ± {overview.error_name}."
    if any(column in overview.published for column in overview.columns) and results.manifest.published:
        caption += f" Published values: {results.manifest.published['source']}."
    if len(overview.rows) > len(rows):
        caption += f" These are the first {len(rows)} scenarios; summary.csv has all."
    methods, pairs = ([s for s in overview.columns if bool(s.versus) == paired] for paired in (False, True))
    for columns, suffix in ((methods, ""), (pairs, " Paired comparisons.")):
        for start in range(0, len(columns), _MOST_COLUMNS):
            yield Table(caption + suffix, overview.table(rows, columns[start : start + _MOST_COLUMNS]))
    if notes := overview.notes(rows):
        yield Paragraph(" ".join(notes))
    if results.done and stat.is_plotted:
        yield from _figures(overview)


def _figures(overview: Overview) -> Iterator[Part]:
    title, bars = overview.stat.title, f"Bars are ± 1.96 {overview.error_name}."
    if solve := overview.results.manifest.solve:
        bars += f" Each scenario is at its own solved {solve.setting}."
    if not overview.factors:
        yield Figure(
            f"{title}, by method. {bars}", figures.panels([plots.by_method(overview, overview.rows[0])], title)
        )
        return
    sizes = [len({row.levels[index] for row in overview.rows}) for index in range(len(overview.factors))]
    along = sizes.index(max(sizes))
    starts = [row for row in overview.rows if row.levels[along] == overview.rows[0].levels[along]]
    factor, averaged, shown = overview.factors[along], "", overview
    if len(starts) > _MOST_PANELS and overview.mixes_horizons(*overview.rows):
        starts, averaged = starts[:_MOST_PANELS], ", for the first scenarios"
    elif len(starts) > _MOST_PANELS:
        others = [other for other in overview.factors if other != factor]
        shown, averaged = (
            Overview(overview.results, overview.stat, others),
            f", averaged over {text.listing(others)}",
        )
        starts = shown.rows[:1]
    drawn = [plots.by_factor(shown, factor, row) for row in starts]
    yield Figure(f"{title}, by {factor}{averaged}. {bars}", figures.panels(drawn, title))
    if len(overview.factors) > 1 and not overview.mixes_horizons(*overview.rows):
        caption = f"{title} in every scenario: a nested-loop plot. The staircases below show each factor's level."
        yield Figure(caption, figures.nested_loop(overview))


def _zip_plots(results: Results) -> Iterator[Part]:
    for term in results.manifest.estimands:
        drawn, across = list[plots.Plot](), 1
        for scenario in results.scenarios:
            row = [plot for method in results.manifest.methods if (plot := plots.zip_plot(scenario, method, term, 300))]
            if drawn and len(drawn) + len(row) > _MOST_PANELS:
                break
            for plot in row:
                plot.title = f"{name_of(scenario)}\n{plot.title}".strip()
            drawn, across = drawn + row, max(across, len(row))
        if drawn:
            yield Heading(3, f"Confidence intervals for {term}")
            caption = "Zip plots of the first scenarios. At 95% coverage, only intervals above the dashed line miss."
            yield Figure(caption, figures.zip_plots(drawn, 4 if across % 2 == 0 else 3))


def _selections(results: Results) -> Iterator[Part]:
    drawn = {
        f"{name_of(scenario)}\n{method}".strip(): terms
        for scenario in results.scenarios[:_MOST_PANELS]
        for method, terms in most_selected(scenario, 10).items()
    }
    if drawn:
        yield Heading(3, "Selected covariates")
        yield Figure(
            "The covariates that are selected most often.",
            figures.selection_bars(dict([*drawn.items()][:_MOST_PANELS])),
        )
