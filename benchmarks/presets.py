"""The other presets: the time of one replicate on one core, and of the whole command."""

import numpy as np

import survtui
from benchmarks.peers import presets as loops
from benchmarks.timing import PEERS, SURVTUI, against, best, heading, in_r, ours, seconds, whole
from survtui.engine.replicate import Replicator
from survtui.simulate.calibration import calibrate

IN_R = {
    "morris-2019": "morris",
    "trial-power": "trial",
    "quick-start": "quick",
    "mokarram-2017-nodes": "nodes",
    "other-distributions": "other",
}
IN_PYTHON = {
    "sparse-cox": lambda: loops.selection(400, 200, 10, 2),
    "sparse-cox-wide": lambda: loops.selection(240, 180, 2000, 5),
    "nonlinear": loops.nonlinear,
    "non-proportional": loops.non_proportional,
    "real-data": loops.real_data,
}


def main():
    heading("Preset", "Whole command", "One replicate", "Peer's loop", "Times as fast")
    for name in (*IN_R, *IN_PYTHON):
        study = survtui.load_study(name)
        replicators = [Replicator(scenario, study.seed, calibrate(scenario)) for scenario in study.scenarios]
        count = int(np.clip(study.replicates // 20, 1, 50))
        own = (
            ours(lambda every=replicators, count=count: [each.run(0, count) for each in every])
            / count
            / len(replicators)
        )
        if name in IN_R:
            peers = in_r(f"source('{PEERS / 'presets.R'}')", {"R": f"{IN_R[name]}()"})
        else:
            peers = {"Python": best(IN_PYTHON[name])}
        against(f"`{name}`", seconds(whole(*SURVTUI, "run", name)), own=own, peers=peers)
