"""The program that `Launch` starts: FOLDER WORKERS SCHEDULER PARENT."""

import sys

from survtui.engine.runner import Runner
from survtui.engine.setup import study_of
from survtui.errors import SurvtuiError, explain
from survtui.store.folder import RunFolder


def main(path: str, workers: str, scheduler: str, parent: str) -> int:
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
    sys.exit(main(*sys.argv[1:]))
