"""What a run's searches found, in words, as a table and as a curve."""

import math

import numpy as np

from survtui import text
from survtui.arrays import Z_95
from survtui.core.readings import Solution, by_value
from survtui.present.decimals import decimals_for, shown
from survtui.present.factor_words import factor_title
from survtui.present.labels import level_text, scenario_title, solved_text
from survtui.present.plots import Line, Plot
from survtui.results.scenario import ScenarioResults
from survtui.results.solved_stat import achieved, solve_of
from survtui.store.manifest import SolveInfo

NOTE = "The interval is for the search's Monte Carlo error. What is achieved is from fresh replicates at the solution."


def title_of(solve: SolveInfo) -> str:
    return f"The {solve.setting} at which {solve.subject} is {solve.target:g}"


def _interval(solution: Solution, solve: SolveInfo) -> str:
    low, high = map(level_text, solve.between)
    lower = f"{low} or less" if solution.lower is None else level_text(solution.lower)
    upper = f"{high} or more" if solution.upper is None else level_text(solution.upper)
    return f"{lower} to {upper}"


def _achieved(scenario: ScenarioResults, decimals: int | None = None) -> str:
    found = achieved(scenario)._replace(se=math.nan)
    return shown(found, decimals_for([found]) if decimals is None else decimals).in_full()


def solutions_table(scenarios: list[ScenarioResults]) -> list[list[str]]:
    solve = solve_of(scenarios[0])
    table = [[*scenarios[0].manifest.factors, solve.setting, "95% interval", "achieved"]]
    decimals = decimals_for(map(achieved, scenarios))
    for scenario in scenarios:
        solution, found = scenario.search.solution, ["–", "–"]
        if solution and solution.value is not None:
            found = [_interval(solution, solve), _achieved(scenario, decimals)]
        table.append([*map(level_text, scenario.info.levels), solved_text(scenario), *found])
    return table


def in_words(scenario: ScenarioResults) -> str:
    """Where one scenario's search stands."""
    solve, solution = solve_of(scenario), scenario.search.solution
    if solution is None:
        tried = by_value(scenario.search.readings.values())
        spent = text.count(sum(reading.replicates for reading in tried.values()), "replicate")
        return f"The search for {solve.setting} has tried {text.count(len(tried), 'value')} so far, with {spent}."
    if solution.value is None:
        return f"No solution: {solution.problem}."
    found = f"{solve.setting} = {solved_text(scenario)} (95% interval {_interval(solution, solve)})"
    return f"{found}. There {solve.subject} is {_achieved(scenario)}, for a target of {solve.target:g}."


def search_curve(scenario: ScenarioResults) -> Plot:
    """The stat at every value that was tried, with guides at the target and the solution."""
    solve, tried = solve_of(scenario), list(by_value(scenario.search.readings.values()).values())
    values, est, mcse, _ = np.array(tried, float).reshape(-1, 4).T
    lines = [
        Line(solve.subject, values, est, Z_95 * mcse),
        Line("target", np.array(solve.between, float), np.full(2, solve.target), is_guide=True),
    ]
    if scenario.solved_value is not None:
        heights = np.array([est.min(initial=math.inf), solve.target])
        lines.append(Line("solution", np.full(2, scenario.solved_value, float), heights, is_guide=True))
    return Plot(scenario_title(scenario.manifest.factors, scenario.info.levels), lines, factor_title(solve.setting))
