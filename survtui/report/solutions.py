"""What a report says of a search: how it was made, what it found, and its curve."""

from collections.abc import Iterator

from survtui.present import solutions
from survtui.present.factor_words import factor_in_sentence, factor_title
from survtui.present.labels import level_text
from survtui.present.stats import stats_of
from survtui.report import figures
from survtui.report.document import Figure, Heading, Paragraph, Part, Table
from survtui.report.results import MOST_PANELS, MOST_ROWS
from survtui.results.run import Results
from survtui.results.solved_stat import solved_column


def _measure(results: Results) -> str:
    """The statistic that is solved for, in words."""
    column = solved_column(results.scenarios[0])
    titles = (stat.short_title for stat in stats_of(results) if stat.covers(column))
    return "power" if column.stat == "power" else next(titles, "selection rate")


def _subject(results: Results) -> str:
    column = solved_column(results.scenarios[0])
    return f"{_measure(results)} of {column.method}" + (f" for {column.term}" if column.term else "")


def goal_of_search(results: Results) -> str:
    solve = results.manifest.solve
    assert solve
    return f"{factor_in_sentence(solve.setting)} at which the {_subject(results)} is {solve.target:g}"


def search_section(results: Results) -> Iterator[Part]:
    solve = results.manifest.solve
    if not solve:
        return
    low, high = map(level_text, solve.between)
    yield Heading(3, "The search")
    yield Paragraph(
        f"In each scenario, {factor_in_sentence(solve.setting)} was searched between {low} and {high} for the value "
        f"at which the {_subject(results)} is {solve.target:g}. Bisection came near it, and a quadratic was fitted "
        "to further simulations around it. The solution is where that fit crosses the target, rounded up for a "
        "whole-number setting, and its 95% interval is where the fit is within 1.96 standard errors of the target. "
        f"The searches used {results.searched:,} replicates. All other results are from fresh replicates at the "
        "solutions."
    )


def solutions_section(results: Results) -> Iterator[Part]:
    solve = results.manifest.solve
    if not solve:
        return
    yield Heading(3, "Solutions")
    caption = f"The value at which the {_subject(results)} is {solve.target:g}. {solutions.NOTE}"
    if len(results.scenarios) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} scenarios; solutions.csv has all."
    _, *rows = solutions.solutions_table(results.scenarios[:MOST_ROWS])
    headings = [*map(factor_title, [*results.manifest.factors, solve.setting]), "95% interval", "Achieved"]
    yield Table(caption, [headings, *rows])
    yield from map(Paragraph, results.describe_unsolved())
    searched = [scenario for scenario in results.scenarios if scenario.search.readings]
    if searched:
        caption = (
            f"The {_measure(results)} curve: the {_subject(results)} at every value of "
            f"{factor_in_sentence(solve.setting)} that was tried. "
            "Bars are ± 1.96 MCSE, and the dashed lines are the target and the solution."
        )
        if len(searched) > MOST_PANELS:
            caption += f" These are the first {MOST_PANELS} scenarios."
        curves, subject = list(map(solutions.search_curve, searched[:MOST_PANELS])), _subject(results)
        for curve in curves:
            curve.lines[0].name = solve.method
        yield Figure(caption, figures.panels(curves, subject[0].upper() + subject[1:]))
