"""Kill runs at 20 random moments, compute them on a cluster and on one worker, and see that the files are the same."""

import random
import signal
import subprocess
import time
from contextlib import suppress
from filecmp import cmp
from pathlib import Path

import psutil
from distributed import LocalCluster

from benchmarks.timing import SURVTUI, heading, row, seconds, whole
from survtui.store.folder import RunFolder

REPLICATES = {"mokarram-2017": 2000, "group-sequential": 150_000, "trial-size": 120_000}


def command(preset, out):
    return [*SURVTUI, "run", preset, "--replicates", str(REPLICATES[preset]), "--out", f"{preset}/{out}"]


def start(preset, out, workers):
    return psutil.Popen(
        [*command(preset, out), "--workers", str(workers)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def kill_twenty_times(preset):
    """Returns the longest that a worker outlived its runner."""
    outlived = 0.0
    for kill in range(20):
        runner, victims = start(preset, "killed", 1 + kill % 4), random.choice(["runner", "worker", "both"])
        time.sleep(random.uniform(0.1, 1.5))
        assert runner.poll() is None, "the run ended before its last kill"
        workers = runner.children()
        if workers and victims != "runner":
            random.choice(workers).kill()
            time.sleep(0.7 * (victims == "worker"))
            workers = runner.children()
        runner.kill()
        runner.wait()
        killed = time.perf_counter()
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                while worker.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)
        outlived = max(outlived, time.perf_counter() - killed)
    return outlived


def same_files(preset, out):
    calm = list(Path(preset, "calm").glob("*.csv"))
    return f"{sum(cmp(path, Path(preset, out, path.name), shallow=False) for path in calm)} of {len(calm)}"


def seconds_to_stop(number):
    runner = start("mokarram-2017", "stopped", 2)
    time.sleep(1.5)
    asked = time.perf_counter()
    if number:
        runner.send_signal(number)
    else:
        whole(*SURVTUI, "stop", "mokarram-2017/stopped")
    assert runner.wait() == 130
    return time.perf_counter() - asked


def main():
    heading("Equal CSV files", "After 20 kills", "On Dask", "On three workers", "Done meanwhile", "Longest orphan")
    for preset in REPLICATES:
        whole(*command(preset, "calm"))
        outlived = kill_twenty_times(preset)
        reached = RunFolder(f"{preset}/killed").status()
        whole(*SURVTUI, "resume", f"{preset}/killed")
        with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            whole(*command(preset, "dask"), "--scheduler", cluster.scheduler_address)
        whole(*command(preset, "three"), "--workers", 3)
        same = (same_files(preset, out) for out in ("killed", "dask", "three"))
        row(f"`{preset}`", *same, f"{reached.done + reached.searched:,}", seconds(outlived))
    stops = map(seconds_to_stop, (signal.SIGINT, signal.SIGTERM, None))
    print(f"\nTo stop by Ctrl+C, SIGTERM and `survtui stop`: {', '.join(map(seconds, stops))}")
