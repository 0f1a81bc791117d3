"""What a report says of a search: how it was made, what it found, and its curve."""

from collections.abc import Iterator

from survtui.present import solutions
from survtui.present.labels import level_text
from survtui.report import figures
from survtui.report.document import Figure, Heading, Paragraph, Part, Table
from survtui.results.run import Results

_MOST_PANELS = 12
_MOST_ROWS = 300


def search_section(results: Results) -> Iterator[Part]:
    solve = results.manifest.solve
    if not solve:
        return
    low, high = map(level_text, solve.between)
    yield Heading(3, "The search")
    yield Paragraph(
        f"In each scenario, {solve.setting} was searched between {low} and {high} for the value at which "
        f"{solve.subject} is {solve.target:g}. Bisection came near it, and a quadratic was fitted to further "
        "simulations around it. The solution is where that fit crosses the target, rounded up for a whole-number "
        "setting, and its 95% interval is where the fit is within 1.96 standard errors of the target. The searches "
        f"used {results.searched:,} replicates. All other results are from fresh replicates at the solutions."
    )


def solutions_section(results: Results) -> Iterator[Part]:
    solve = results.manifest.solve
    if not solve:
        return
    yield Heading(3, "Solutions")
    caption = f"{solutions.title_of(solve)}. {solutions.NOTE}"
    if len(results.scenarios) > _MOST_ROWS:
        caption += f" These are the first {_MOST_ROWS} scenarios; solutions.csv has all."
    yield Table(caption, solutions.solutions_table(results.scenarios[:_MOST_ROWS]))
    yield from map(Paragraph, results.describe_unsolved())
    searched = [scenario for scenario in results.scenarios if scenario.search.readings]
    if searched:
        caption = (
            f"The {solve.stat} curve: {solve.subject} at every value of {solve.setting} that was tried. "
            "Bars are ± 1.96 MCSE, and the dashed lines are the target and the solution."
        )
        if len(searched) > _MOST_PANELS:
            caption += f" These are the first {_MOST_PANELS} scenarios."
        yield Figure(caption, figures.panels(list(map(solutions.search_curve, searched[:_MOST_PANELS])), solve.stat))
