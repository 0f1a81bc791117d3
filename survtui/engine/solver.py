"""Carry out every scenario's search: turn its probes into work, and finished work into its readings."""

import math
from dataclasses import replace

from survtui import text
from survtui.core.calibration import Calibration
from survtui.core.readings import Reading, Solution, by_value
from survtui.engine import describe
from survtui.engine.schedule import Schedule, Task
from survtui.engine.search import Probe, Scale, Search
from survtui.results.failures import count_failures
from survtui.results.run import Results
from survtui.results.scenario import ScenarioResults
from survtui.results.solved_stat import achieved, solve_of
from survtui.store.chunks import Block
from survtui.store.searches import write_searches
from survtui.study.loading import Study
from survtui.study.solve import is_whole

_MOST_FAILED = 0.05


class _ScenarioSearch:
    """It goes on until it needs readings that it lacks, and gives the schedule a task for each of those."""

    def __init__(self, study: Study, results: ScenarioResults, schedule: Schedule) -> None:
        assert study.solve
        self._study = study
        self._results = results
        self._schedule = schedule
        self._solve = solve_of(results)
        low, high = self._solve.between
        scale = Scale(low, high, is_whole(study.solve, study.scenarios[results.index]))
        self._search = Search(scale, self._solve.target, self._solve.replicates).run()
        self._record, self._round = results.search, range(1, 1)
        self._calibrations: dict[float, Calibration | None] = {}
        self._tried: dict[int, int] = {}  # each probe's replicates, failed or not
        self._problems: dict[int, str] = {}
        self._tasks: dict[int, Task] = {}  # by the probe's number
        self._begin(next(self._search))
        self._advance()

    def _begin(self, probes: list[Probe]) -> None:
        self._round = range(self._round.stop, self._round.stop + len(probes))
        for number, probe in zip(self._round, probes):
            self._tried[number] = probe.replicates
            known = self._record.readings.get(number)
            if known and known.value == probe.value:
                continue
            results = ScenarioResults(replace(self._results.manifest, replicates=probe.replicates), self._results.index)
            scenario = self._study.scenario_at(results.index + 1, probe.value)
            results.info = describe.scenario_info(scenario, results.info.layout)
            results.calibration = self._calibrations.get(probe.value)
            self._tasks[number] = Task(results, probe.value, number)
            self._schedule.add(self._tasks[number])

    def add(self, number: int, block: Block) -> bool:
        """Returns whether that finished the probe."""
        results, value, _ = self._tasks[number]
        assert value is not None
        results.add(block)
        self._calibrations[value] = results.calibration
        if results.count < results.target:
            return False
        del self._tasks[number]
        found = achieved(results)
        if math.isfinite(found.est + found.mcse) and found.n_ok > 1:
            self._record.readings[number] = Reading(value, found.est, found.mcse, found.n_ok)
        else:
            self._problems[number] = self._describe_failure(results, value)
        self._advance()
        return True

    def _advance(self) -> None:
        while not self._tasks and not self._record.solution:
            if self._problems:
                self._record.solution = Solution(None, problem=self._problems[min(self._problems)])
                return
            try:
                self._begin(self._search.send([self._record.readings[number] for number in self._round]))
            except StopIteration as end:
                self._record.solution = self._unless_biased(end.value or Solution(None, problem=self._describe_ends()))

    def _unless_biased(self, solution: Solution) -> Solution:
        """Failed replicates are left out of a stat, so where many fail it describes only the lucky ones."""
        if solution.value is None:
            return solution
        value, readings = solution.value, self._record.readings
        nearest = min(self._tried, key=lambda number: (abs(readings[number].value - value), number))
        share = 1 - readings[nearest].replicates / self._tried[nearest]
        if share <= _MOST_FAILED:
            return solution
        return Solution(
            None,
            problem=f"{self._solve.subject} reaches its target near {self._solve.setting} = {value:g} only by leaving "
            f"out the {share:.0%} of replicates that fail. Run the study there without solve to see why",
        )

    def _describe_failure(self, results: ScenarioResults, value: float) -> str:
        solve = self._solve
        causes = sorted(
            f"{total:,} {status}"
            for (method, status), total in count_failures([results]).items()
            if method == solve.method
        )
        failed = f" (failed: {text.listing(causes)})" if causes else ""
        where = f"{results.count:,} replicates at {solve.setting} = {value}"
        return f"{solve.subject} has no value in {where}{failed}. Narrow solve.between"

    def _describe_ends(self) -> str:
        solve, known = self._solve, by_value(self._record.readings.values())
        low, high = (f"{text.with_error(known[end].est, known[end].mcse)} at {end}" for end in solve.between)
        return f"{solve.subject} does not cross {solve.target:g} in this range of {solve.setting}: {low}, and {high}"


class Solver:
    """A scenario's own replicates are computed at its solution, once it has one."""

    def __init__(self, study: Study, results: Results, schedule: Schedule) -> None:
        self._study, self._results, self._schedule = study, results, schedule
        self._searches: dict[int, _ScenarioSearch] = {}
        self._solved = list(study.scenarios)
        self._has_new_readings = self._has_new_solutions = False
        self.replicates = results.searched  # that the probes have had
        for scenario in results.scenarios:
            if not scenario.search.solution:
                self._searches[scenario.index] = _ScenarioSearch(study, scenario, schedule)
            self._confirm_if_solved(scenario)

    def add(self, probe: int, block: Block) -> None:
        self.replicates += len(block.values)
        if self._searches[block.scenario].add(probe, block):
            self._has_new_readings = True
            self._confirm_if_solved(self._results.scenarios[block.scenario])

    def _confirm_if_solved(self, results: ScenarioResults) -> None:
        if not results.search.solution:
            return
        self._searches.pop(results.index, None)
        self._has_new_solutions = True
        if results.solved_value is not None:
            scenario = self._solved[results.index] = self._study.scenario_at(results.index + 1, results.solved_value)
            results.info = describe.scenario_info(scenario, results.info.layout)
            self._schedule.add(Task(results, results.solved_value))

    def save(self) -> None:
        """Before any chunk, and the manifest first, so that a reader never has replicates without their meaning."""
        folder, manifest, scenarios = self._results.folder, self._results.manifest, self._results.scenarios
        if self._has_new_solutions:
            manifest.scenarios = [scenario.info for scenario in scenarios]
            manifest.estimands = describe.estimand_infos(self._solved)
            folder.write_manifest(manifest)
        if self._has_new_solutions or self._has_new_readings:
            write_searches(folder, manifest, [scenario.search for scenario in scenarios])
        self._has_new_readings = self._has_new_solutions = False
