"""Print a run's results."""

import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from survtui import text
from survtui.cli.output import show, show_table
from survtui.errors import InputError
from survtui.present import drawing, legend, plots, solutions
from survtui.present.filters import row_filter
from survtui.present.heat import MANY_SCENARIOS, heat_map
from survtui.present.heat_drawing import draw_heat, least_height
from survtui.present.labels import name_of
from survtui.present.overview import Overview
from survtui.present.selections import most_selected
from survtui.present.sheet import Entry, Field, Sheet, StatSheet, as_table, groups_of, in_parts
from survtui.present.sheets import main_sheets, plot_at, usual_axis
from survtui.present.stats import stats_of
from survtui.results.run import Results

_PRINTED_SCENARIOS, _PRINTED_SELECTIONS = 200, 20
_PLOT_HEIGHT = 18


def show_summary(results: Results, metrics: Sequence[str] = (), where: str = "", with_plots: bool = False) -> None:
    sheets = _chosen_sheets(results, metrics) if results.done else []
    marks: dict[str, None] = {}
    is_cut = False
    for sheet, entries in _filtered(sheets, where):
        groups = groups_of(entries)
        is_cut |= len(groups) > _PRINTED_SCENARIOS
        printed = set(groups[:_PRINTED_SCENARIOS])
        entries = [entry for entry in entries if entry.group in printed]
        marks |= dict.fromkeys(_show_sheet(sheet, entries))
        if with_plots and entries:
            _show_plots(sheet, entries)
    if not metrics:
        _show_selections(results)
        _show_solutions(results)
    if results.done:
        show(*(f"{label}: {meaning}" for label, meaning in legend.method_meanings(results).items()), "")
        show(*results.footnotes(marks))
    if is_cut:
        show(f"These are the first {_PRINTED_SCENARIOS} of {len(results.scenarios):,} scenarios. summary.csv has all.")


def _chosen_sheets(results: Results, metrics: Sequence[str]) -> list[Sheet]:
    if not metrics:
        return [sheet for sheet in main_sheets(results) if sheet.lead.stat.is_printed]
    stats = stats_of(results)
    known = [name for stat in stats for name in (stat.stat, stat.name)]
    for name in metrics:
        if name not in ("all", *known):
            raise InputError(text.unknown("metric", name, known))
    return [StatSheet(Overview(results, stat)) for stat in stats if {"all", stat.stat, stat.name} & set(metrics)]


def _filtered(sheets: list[Sheet], where: str) -> list[tuple[Sheet, list[Entry]]]:
    """The tables that have the filter's columns. It is an error if none has."""
    kept, problems = [], []
    for sheet in sheets:
        try:
            kept.append((sheet, list(filter(row_filter(where, sheet.fields()), sheet.entries))))
        except InputError as problem:
            problems.append(problem)
    if problems and not kept:
        raise InputError(f"--where: {problems[0]}")
    return kept


def _headings(fields: Iterable[Field]) -> list[str]:
    return [field.key for field in fields]


def _show_sheet(sheet: Sheet, entries: list[Entry]) -> list[str]:
    """Returns what the marks in it mean. On a terminal, a wide table comes in parts."""
    fields, groups = sheet.fields(), groups_of(entries)
    table = as_table(fields, entries, _headings(fields))
    columns = dict(zip(fields, zip(*table)))

    def fits(part: list[Field]) -> bool:
        width = sum(max(map(cell_len, columns[field])) + 2 + field.is_signed for field in part)
        return not sys.stdout.isatty() or width <= shutil.get_terminal_size().columns

    show(f"{sheet.title} ({sheet.lead.stat.stat})" if isinstance(sheet, StatSheet) else sheet.title)
    for part in in_parts(fields, fits):
        show_table(zip(*(columns[field] for field in part)))
    if not entries:
        show("No row passes the filter.", "")
        return []
    show(*filter(None, [sheet.verdict(groups)]), *sheet.notes(groups), "")
    return legend.marks_in(table)


def _show_plots(sheet: Sheet, entries: list[Entry]) -> None:
    width, groups = shutil.get_terminal_size().columns, groups_of(entries)
    for overview in sheet.plotted(entries[0]):
        drawn = [drawing.draw(plot_at(overview, groups[0]), width, _PLOT_HEIGHT, [""], "")]
        if len(groups) >= MANY_SCENARIOS and not overview.mixes_horizons(*groups):
            heat = heat_map(overview, groups, usual_axis(overview))
            drawn = [
                drawing.draw(plots.nested_loop(overview, groups), width, _PLOT_HEIGHT, [""], ""),
                draw_heat(heat, width, least_height(heat), ""),
            ]
        for lines in drawn:
            show(*(line.plain.rstrip() for line in lines), "")


def _show_selections(results: Results) -> None:
    selections = [
        [name_of(scenario), method, text.listing((f"{term} {share.est:.0%}" for term, share in terms.items()), 6)]
        for scenario in results.scenarios[:_PRINTED_SELECTIONS]
        for method, terms in most_selected(scenario).items()
    ]
    if selections:
        title = "Most often selected"
        if len(results.scenarios) > _PRINTED_SELECTIONS:
            title += f", in the first {_PRINTED_SELECTIONS} of {len(results.scenarios):,} scenarios"
        show(title, text.aligned(selections), "")


def _show_solutions(results: Results) -> None:
    if solve := results.manifest.solve:
        show(solutions.title_of(solve))
        show_table(solutions.solutions_table(results.scenarios[:_PRINTED_SCENARIOS]))
        show(*([solutions.NOTE] if results.done else []), *results.describe_unsolved(), "")
