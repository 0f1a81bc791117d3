"""Kill a run at 20 random moments, and see how quickly one stops."""

import random
import signal
import subprocess
import time
from contextlib import suppress
from filecmp import cmpfiles

import psutil

from benchmarks.timing import SURVTUI, heading, row, seconds, whole
from survtui.store.folder import RunFolder

STUDY = [*SURVTUI, "run", "mokarram-2017", "--replicates", "3000"]


def start(workers):
    return psutil.Popen(
        [*STUDY, "--out", "killed", "--workers", str(workers)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def main():
    whole(*STUDY, "--out", "calm")
    outlived = 0.0
    for kill in range(20):
        runner, victims = start(1 + kill % 4), random.choice(["runner", "worker", "both"])
        time.sleep(random.uniform(0.1, 2))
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
    stops = []
    for stop in (signal.SIGINT, signal.SIGTERM, None):
        runner = start(2)
        time.sleep(1.5)
        asked = time.perf_counter()
        runner.send_signal(stop) if stop else whole(*SURVTUI, "stop", "killed")
        assert runner.wait() == 130
        stops.append(time.perf_counter() - asked)
    reached = RunFolder("killed").status().done
    whole(*SURVTUI, "resume", "killed")
    same, different, _ = cmpfiles("calm", "killed", ["summary.csv", "replicates.csv", "scenarios.csv"], shallow=False)
    heading("162,000 replicates, killed 20 times", "Measured")
    row("Replicates done between the kills", f"{reached:,}")
    row("CSV files equal to an undisturbed run's", f"{len(same)} of {len(same + different)}")
    row("Longest that a worker outlived its runner", seconds(outlived))
    row("To stop by Ctrl+C, SIGTERM and `survtui stop`", ", ".join(map(seconds, stops)))
