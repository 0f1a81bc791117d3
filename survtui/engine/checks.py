"""What can be known to be wrong with a valid study before it runs."""

import time

from survtui import limits
from survtui.engine.describe import layouts_of
from survtui.engine.solvable import check_ends, check_solved_stat
from survtui.errors import StudyError
from survtui.simulate.calibration import check_feasible
from survtui.simulate.truths import check_estimands
from survtui.study.consistency import check_every_method_is_scored
from survtui.study.loading import Study
from survtui.study.outside_trial import try_outside_models

_CHECK_SECONDS = 0.5  # the workers find the same faults in the scenarios that this leaves


def check_stored_size(study: Study) -> None:
    each = sum(
        (scenario.folds or 1) * (len(layout.columns) + layout.selection_bytes // 8)
        for scenario, layout in zip(study.scenarios, layouts_of(study))
    )
    if study.replicates * each > limits.STORED_VALUES:
        problem = f"the run would keep {study.replicates * each:,} numbers; the limit is {limits.STORED_VALUES:,}"
        raise StudyError("replicates", problem, study.origin)


def check_study(study: Study) -> None:
    check_stored_size(study)
    deadline = time.monotonic() + _CHECK_SECONDS
    for scenario in (study.scenarios[-1], *study.scenarios[:-1]):
        with study.blaming(scenario):
            check_feasible(scenario)
            check_estimands(scenario)
        check_ends(study, scenario)
        if time.monotonic() > deadline:
            break
    for scenario in study.scenarios:
        with study.blaming(scenario):
            check_every_method_is_scored(scenario)
    check_solved_stat(study)
    try_outside_models(study)
