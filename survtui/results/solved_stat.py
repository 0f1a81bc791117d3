"""The stat that a study's `solve` table names, in one scenario."""

from survtui.core.columns import Column, selection_of
from survtui.errors import StudyError
from survtui.results import summary
from survtui.results.scenario import ScenarioResults
from survtui.store.manifest import SolveInfo
from survtui.text import listing, unknown


def solve_of(results: ScenarioResults) -> SolveInfo:
    assert results.manifest.solve
    return results.manifest.solve


def solved_column(results: ScenarioResults) -> Column:
    """Its row of the summary. Raises a StudyError unless there is exactly one."""
    solve = solve_of(results)
    columns = [column for column in summary.summary_columns(results) if not column.versus]
    columns += [selection_of(method, term) for method, terms in results.layout.selections for term in terms]
    own = [column for column in columns if column.method == solve.method]
    if not own:
        raise StudyError("solve.method", unknown("method", solve.method, (column.method for column in columns)))
    named = {column.term: column for column in own if column.full_stat == solve.stat}
    if not named:
        stats = (column.full_stat for column in own)
        raise StudyError("solve.stat", unknown(f"stat of {solve.method}", solve.stat, stats))
    if solve.term is None and len(named) > 1:
        raise StudyError("solve.term", f"is required, because {solve.method} has several: {listing(named)}")
    if solve.term is None:
        return next(iter(named.values()))
    if list(named) == [""]:
        raise StudyError("solve.term", f"does not apply to {solve.stat}")
    if solve.term not in named:
        raise StudyError("solve.term", unknown("term", solve.term, named))
    return named[solve.term]


def achieved(results: ScenarioResults) -> summary.Summary:
    """Its value over the replicates that are in."""
    column = solved_column(results)
    return summary.summarise(results, column) or dict(summary.selection_summaries(results))[column]
