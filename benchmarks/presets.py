"""Every preset: the whole run through each interface, and one replicate on one core beside a peer's loop."""

import sys
import time

import numpy as np

import survtui
from benchmarks.peers import presets as loops
from benchmarks.terminal import Terminal
from benchmarks.timing import PEERS, SURVTUI, against, best, heading, in_r, ours, seconds, whole
from survtui.engine.replicate import Replicator
from survtui.simulate.truths import calibrate_with_truths
from survtui.study.presets import list_presets

R_STUDIES = f"""source('{PEERS / "presets.R"}')
studies <- source('{PEERS / "studies.R"}', local = new.env())$value"""
IN_R = {
    "morris-2019": "morris()",
    "quick-start": "quick()",
    "mokarram-2017-nodes": "nodes()",
    "other-distributions": "other()",
} | {
    name: f"studies[['{name}']]()"
    for name in (
        "trial-power",
        "competing-risks",
        "immortal-time",
        "delayed-entry",
        "propensity",
        "clusters",
        "few-events",
        "lasso",
    )
}
IN_PYTHON = {
    "sparse-cox": lambda: loops.selection(400, 200, 10, 2),
    "sparse-cox-wide": lambda: loops.selection(240, 180, 2000, 5),
    "nonlinear": loops.nonlinear,
    "non-proportional": loops.non_proportional,
    "real-data": loops.real_data,
    "machine-learning": loops.machine_learning,
}
CTRL_R = "\x12"


def one_replicate(study):
    """Seconds, averaged over the scenarios."""
    replicators = [Replicator(scenario, study.seed, calibrate_with_truths(scenario)) for scenario in study.scenarios]

    def run(count):
        return [each.run(0, count) for each in replicators]

    count = int(np.clip(0.1 / ours(lambda: run(1)), 1, 80))
    return best(lambda: run(count)) / count / len(replicators)


def in_the_app(name):
    with Terminal(name) as app:
        app.until("Design")
        app.watch(3)
        started = time.perf_counter()
        app.until("finished", CTRL_R)
        return time.perf_counter() - started


def main():
    heading("Preset", "Command", "Python", "App", "One replicate", "Peer's loop", "Times as fast")
    for name in (preset.name for preset in list_presets()):
        whole(*SURVTUI, "run", name, "--replicates", 2)
        script = f"import survtui; survtui.run('{name}').summary"
        runs = whole(*SURVTUI, "run", name), whole(sys.executable, "-c", script), in_the_app(name)
        labels, own, peers = (f"`{name}`", *map(seconds, runs)), one_replicate(survtui.load_study(name)), {}
        if name in IN_R:
            peers = in_r(R_STUDIES, {"R": IN_R[name]})
        elif name in IN_PYTHON:
            peers = {"Python": best(IN_PYTHON[name])}
        against(*labels, own=own, peers=peers)
