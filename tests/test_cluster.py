import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import DATA, command, csv_bytes, start, study, study_file, wait_until

from survtui.engine import dask_pool
from survtui.engine.job import Job
from survtui.errors import SurvtuiError
from survtui.store.folder import RunFolder


def test_a_cluster_that_starts_late_gives_the_same_files_though_a_worker_is_killed(tmp_path):
    Path("mine.py").write_text("import survtui\nsurvtui.metric('spread')(lambda risk: risk.std())")
    Path("cohort.csv").write_bytes((DATA / "cohort.csv").read_bytes())
    changes = {"data.file": "cohort.csv", "methods.ann": {"model": "ann"}, "evaluate.metrics": ["harrell_c", "spread"]}
    name = study_file({**changes, "time.shape": [1, 2], "replicates": 5000})
    command("run", name, "--plugin", "mine.py", "--out", "local")

    def dask(*arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        # Another folder and another home, as on a node that shares no disk.
        elsewhere = ["env", f"XDG_DATA_HOME={tmp_path / 'node'}", sys.executable, "-m", "dask"]
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen([*elsewhere, *arguments, *options], cwd=tmp_path, **quiet)

    card = tmp_path / "scheduler.json"
    runner = start("run", name, "--plugin", "mine.py", "--out", "cluster", "--scheduler", card)
    processes, status = [runner], RunFolder("cluster").status
    try:
        wait_until(lambda: "waiting for the scheduler" in status().activity)
        processes += [dask("worker", "--scheduler-file", card, "--nthreads", threads, "--no-nanny") for threads in "12"]
        processes.append(dask("scheduler", "--port", "0", "--scheduler-file", card))
        wait_until(lambda: (status().done > 3000 and status().workers == 3) or runner.poll() is not None)
        assert runner.poll() is None, runner.communicate()[1]
        processes[1].kill()
        assert "Finished" in runner.communicate(timeout=200)[1]
        address = json.loads(card.read_text())["address"]
        command("run", "trial-size", "--replicates", 50, "--out", "solved there", "--scheduler", address)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert csv_bytes("local") == csv_bytes("cluster")
    command("run", "trial-size", "--replicates", 50, "--out", "solved here")
    assert csv_bytes("solved here") == csv_bytes("solved there")
    assert Path("solved here/search.json").read_bytes() == Path("solved there/search.json").read_bytes()


def test_an_address_with_no_scheduler_is_an_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "cannot reach a Dask scheduler" in command("run", study_file(), "--scheduler", address, status=1).stderr


def test_a_run_that_waits_for_a_half_written_scheduler_file_can_be_stopped():
    Path("scheduler.json").write_text('{"type": ')
    runner = start("run", study_file(), "--out", "run", "--scheduler", "scheduler.json")
    wait_until(lambda: "waiting for the scheduler" in RunFolder("run").status().activity)
    command("stop", "run")
    runner.communicate()
    assert runner.returncode == 130


def test_a_scheduler_file_that_never_comes_is_an_error(monkeypatch):
    monkeypatch.setattr(dask_pool, "_FILE_SECONDS", 0)
    with pytest.raises(SurvtuiError, match=r"cannot reach a Dask scheduler at never\.json.*No such file"):
        dask_pool.DaskPool(Job(study()), "never.json").workers()
