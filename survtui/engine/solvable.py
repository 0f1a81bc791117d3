"""What can be known to be wrong with a study's `solve` table before it runs."""

from survtui.engine.describe import manifest_of
from survtui.errors import StudyError
from survtui.evaluate.evaluators import layout_of
from survtui.results.scenario import ScenarioResults
from survtui.results.solved_stat import solved_column
from survtui.simulate.calibration import check_feasible
from survtui.simulate.truths import check_estimands
from survtui.study.consistency import check_every_method_is_scored
from survtui.study.loading import Study
from survtui.study.scenario import Scenario


def check_solved_stat(study: Study) -> None:
    """Every scenario has the one stat that is named."""
    if not study.solve:
        return
    manifest = manifest_of(study)
    one_of_each_kind = {(info.layout, info.analyses): index for index, info in enumerate(manifest.scenarios)}
    for index in one_of_each_kind.values():
        with study.blaming(study.scenarios[index]):
            solved_column(ScenarioResults(manifest, index))


def check_ends(study: Study, written: Scenario) -> None:
    """The scenario can run at both ends of the search, and gives the same kinds of results there."""
    if not study.solve:
        return
    for end in study.solve.ends:
        scenario = study.scenario_at(written.number, end)
        with study.blaming(scenario, end):
            check_feasible(scenario)
            check_estimands(scenario)
            check_every_method_is_scored(scenario)
            if layout_of(scenario) != layout_of(written):
                raise StudyError("", "the setting changes which terms or looks the results have")
