"""The program that `Launch` starts: FOLDER WORKERS SCHEDULER PARENT."""

import os
import sys

from survtui.engine.launch import collect_garbage_seldom
from survtui.errors import SurvtuiError, explain
from survtui.store.folder import RunFolder


def main(path: str, workers: str, scheduler: str, parent: str) -> int:
    collect_garbage_seldom()  # before the imports
    from survtui.engine.runner import Runner
    from survtui.engine.setup import study_of

    folder = RunFolder(path)
    try:
        _, status = Runner(folder, study_of(folder), int(workers) or None, scheduler or None, int(parent) or None).run()
    except (SurvtuiError, OSError) as error:
        print(explain(error), file=sys.stderr)
        return getattr(error, "exit_status", 1)
    if status.error:
        print(status.error, file=sys.stderr)
    return status.exit_status


if __name__ == "__main__":
    exit_status = main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(exit_status)  # everything is saved, and Python is waiting for this process to end
