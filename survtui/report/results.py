"""A report's tables of results, each with its verdict, notes and figures."""

import re
from collections.abc import Iterator

from survtui import text
from survtui.present import legend, plots
from survtui.present.factor_words import factor_in_sentence
from survtui.present.glance import GlanceSheet
from survtui.present.heat import MANY_SCENARIOS, heat_map
from survtui.present.overview import Overview
from survtui.present.plots import Plot
from survtui.present.sheet import Field, Role, Sheet, as_table, in_parts
from survtui.present.sheets import plot_at, usual_axis
from survtui.report import figures, scenario_figures
from survtui.report.document import Figure, Heading, Paragraph, Part, Table
from survtui.results.run import Results

MOST_PANELS, MOST_ROWS = 12, 300
_MOST_COLUMNS = 6  # of methods, so that a table fits a page
_MOST_HEAT_ROWS, _MOST_HEAT_COLUMNS = 40, 20


def sheet_section(sheet: Sheet) -> Iterator[Part]:
    groups = sheet.lead.rows[:MOST_ROWS]
    yield Heading(3, sheet.title)
    yield from map(Paragraph, sheet.verdict(groups).splitlines())
    yield from _tables(sheet)
    if notes := sheet.notes(groups):
        yield Paragraph(" ".join(notes))
    if sheet.lead.results.done and sheet.lead.stat.is_plotted:
        yield from _figures(sheet.title, [each.as_drawn(each.rows) for each in sheet.plotted(sheet.entries[0])])


def _tables(sheet: Sheet) -> Iterator[Part]:
    overview, fields = sheet.lead, sheet.fields()
    groups = set(overview.rows[:MOST_ROWS])
    entries = [entry for entry in sheet.entries if entry.group in groups]

    def fits(part: list[Field]) -> bool:
        figures = [field for field in part if field.role in (Role.FIGURE, Role.PUBLISHED)]
        return len(figures) <= _MOST_COLUMNS + 1

    parts, pairs = [fields], {overview.heading(column) for column in overview.columns if column.versus}
    if not isinstance(sheet, GlanceSheet):
        first_pair = next((place for place, field in enumerate(fields) if field.key in pairs), len(fields))
        labels = [field for field in fields if field.role in (Role.LABEL, Role.CONTEXT)]
        parts = in_parts(fields[:first_pair], fits) + in_parts(labels + fields[first_pair:], fits)
    for part in parts:
        table = as_table(part, entries, (field.title for field in part))
        paired = ", paired comparisons" if any(field.key in pairs for field in part) else ""
        caption = [f"{sheet.title}{paired}, ± {overview.error_name}.", *legend.marks_in(table)]
        if overview.results.manifest.published and any(field.role is Role.PUBLISHED for field in part):
            caption.append(f"Published values: {overview.results.manifest.published['source']}.")
        if len(overview.rows) > MOST_ROWS:
            caption.append(f"These are the first {MOST_ROWS} scenarios; summary.csv has all.")
        yield Table(" ".join(caption), [[re.sub(r"^-(?=\d)", "−", cell) for cell in row] for row in table])


def _about(overview: Overview, drawn: list[Plot]) -> str:
    """The end of a caption."""
    words = f"Bars are ± 1.96 {overview.error_name}.{references_in(drawn)}"
    if solve := overview.results.manifest.solve:
        words += f" Each scenario is at its own solution for {factor_in_sentence(solve.setting)}."
    return words


def of_the_first(results: Results, shown: int) -> str:
    """For a caption, if not every scenario is shown."""
    total = len(results.scenarios)
    return f", in the first {shown:,} of {total:,} scenarios" if shown < total else ""


def references_in(drawn: list[Plot]) -> str:
    names = list(dict.fromkeys(name for plot in drawn for name in plot.references.values()))
    return f" Dashed grey lines mark {text.joined(names)}." if names else ""


def _figures(title: str, overviews: list[Overview]) -> Iterator[Part]:
    lead = overviews[0]
    if not lead.factors and all(len(overview.columns) == 1 for overview in overviews):
        return  # one point says no more than the table
    if len(lead.factors) <= 1:  # each statistic is one panel
        drawn = [plot_at(overview, overview.rows[0]) for overview in overviews]
        along = factor_in_sentence(lead.factors[0]) if lead.factors else "method"
        for plot, overview in zip(drawn, overviews):
            plot.y_label = overview.stat.short_title
        yield Figure(f"{title}, by {along}. {_about(lead, drawn)}", figures.panels(drawn))
        return
    for overview in overviews:
        yield _along_a_factor(overview)
        if not overview.mixes_horizons(*overview.rows):
            yield from _of_every_scenario(overview)


def _along_a_factor(overview: Overview) -> Figure:
    factor, narrowed, shown = usual_axis(overview), "", overview
    along = overview.factors.index(factor)
    starts = [row for row in overview.rows if row.levels[along] == overview.rows[0].levels[along]]
    if len(starts) > MOST_PANELS and overview.mixes_horizons(*overview.rows):
        starts, narrowed = starts[:MOST_PANELS], ", for the first scenarios"
    elif len(starts) > MOST_PANELS:
        others = [other for other in overview.factors if other != factor]
        shown, narrowed = (
            overview.averaged_over(others),
            f", averaged over {text.joined([*map(factor_in_sentence, others)])}",
        )
        starts = shown.rows[:1]
    drawn = [plots.by_factor(shown, factor, row) for row in starts]
    caption = f"{overview.stat.title}, by {factor_in_sentence(factor)}{narrowed}. {_about(overview, drawn)}"
    return Figure(caption, figures.panels(drawn, overview.stat.title))


def _of_every_scenario(overview: Overview) -> Iterator[Part]:
    title, loop = overview.stat.title, plots.nested_loop(overview, overview.rows)
    caption = f"{title} in every scenario: a nested-loop plot. The staircases below show each factor's level."
    yield Figure(caption + references_in([loop]), scenario_figures.nested_loop(loop))
    heat = heat_map(overview, overview.rows, usual_axis(overview))
    fits = len(heat.row_labels) <= _MOST_HEAT_ROWS and len(heat.column_labels) <= _MOST_HEAT_COLUMNS
    if fits and len(overview.rows) >= MANY_SCENARIOS:
        yield Figure(f"{title} in every scenario, as a heat map.", scenario_figures.heat_map(heat))
