"""The program that compiles a study's kernels ahead of its run, by computing one replicate of it.

It reads a JSON list of studies. With an argument it takes the methods in reverse, so that two share the work.
"""

import json
import os
import sys

from survtui.engine.job import Batch, Job
from survtui.engine.launch import collect_garbage_seldom
from survtui.engine.local_pool import exit_with_parent
from survtui.errors import SurvtuiError
from survtui.study.loading import parse_study

_MOST_CELLS = 500_000  # with more, the replicate could take longer than the compiling


def rehearse(text: str, backwards: bool) -> bool:
    """False if the study is faulty or large."""
    try:
        study = parse_study(text)
        scenario = study.scenarios[0]
        if (scenario.rows + scenario.further_rows) * len(scenario.variables) > _MOST_CELLS:
            return False
        Job(study, backwards).run(Batch(0, 0, 1, None))
    except SurvtuiError:
        return False
    return True


if __name__ == "__main__":
    exit_with_parent(os.getppid())
    os.nice(10)
    collect_garbage_seldom()
    rehearsed = [rehearse(text, backwards=len(sys.argv) > 1) for text in json.load(sys.stdin)]
    os._exit(0 if all(rehearsed) else 1)
