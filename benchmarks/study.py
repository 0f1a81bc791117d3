"""The paper's study as a whole command, beside R and a Python loop on the same cores."""

import os
import sys
from pathlib import Path
from statistics import median

from benchmarks.timing import PEERS, SURVTUI, against, heading, row, watched, whole
from survtui.engine.local_pool import available_cores


def main():
    cores = available_cores()
    cold = watched(
        *SURVTUI, "run", "mokarram-2017", env={**os.environ, "XDG_CACHE_HOME": str(Path("cache").absolute())}
    )
    whole(*SURVTUI, "run", "mokarram-2017", "--replicates", 1)
    memory = watched(*SURVTUI, "run", "mokarram-2017")[1]
    shell = [whole(*SURVTUI, "run", "mokarram-2017") for _ in range(5)]
    r = whole("Rscript", PEERS / "mokarram.R", 200, cores, "r.csv")
    shell += [whole(*SURVTUI, "run", "mokarram-2017") for _ in range(5)]
    api = [whole(sys.executable, "-c", "import survtui; survtui.run('mokarram-2017').summary") for _ in range(3)]
    few, more = (whole(sys.executable, PEERS / "mokarram.py", replicates, cores) for replicates in (2, 12))
    heading(f"`mokarram-2017` on {cores} cores", "survtui", "Peer", "Times as fast")
    against("Command line", own=median(shell), peers={"R": r})
    against("Python, with the summary as a data frame", own=median(api), peers={"R": r})
    against(
        "Command line",
        own=median(shell),
        peers={"lifelines and scikit-learn (extrapolated)": few + 19.8 * (more - few)},
    )
    print()
    heading("", "Seconds", "Largest process")
    row("First run, which compiles", f"{cold[0]:.1f}", f"{cold[1]:.0f} MB")
    row("Later runs", f"{min(shell):.2f} to {max(shell):.2f}", f"{memory:.0f} MB")
