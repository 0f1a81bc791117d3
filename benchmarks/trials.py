"""The cost of one more trial through the whole command, CSV files included, beside rpact."""

import resource
import subprocess
import tempfile

from benchmarks.timing import PEERS, SURVTUI, heading, options, row, seconds, watched

ALTERNATIVE = ["parameters.hr=0.7"]
LOGRANK = [*ALTERNATIVE, "methods.cox=", "evaluate.estimate="]
FIVE_ANALYSES = [
    "parameters.hr=0.6",
    "trial.looks=",
    "time.risk=log(hr) * treated * (t > 6)",
    'methods.late={ model = "logrank", gamma = 1 }',
    "methods.maxcombo.model=maxcombo",
    "methods.curves.model=kaplan_meier",
    'evaluate.estimate={ treated = { marginal = true }, rmst = { of = "treated", measure = "rmst", at = 18 } }',
]
DESIGNS = {
    "A": ("one analysis", [*LOGRANK, "trial.looks="], 100_000),
    "B": ("two interim looks", LOGRANK, 100_000),
    "C": ("a delayed effect, with five analyses", FIVE_ANALYSES, 30_000),
}


def command(settings, trials):
    out = tempfile.mkdtemp(dir=".")
    return [*SURVTUI, "run", "group-sequential", "--replicates", trials, "--out", out, *options(settings)]


def cpu_seconds(settings, trials):
    """Of the runner and its one worker together."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*map(str, command(settings, trials)), "--workers", "1"], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def one_more_trial(settings, trials):
    return (cpu_seconds(settings, trials + 1000) - cpu_seconds(settings, 1000)) / trials


def in_rpact(design):
    return float(
        subprocess.run(["Rscript", PEERS / "trial.R", design, "10000"], check=True, capture_output=True).stdout
    )


def main():
    heading("Design", "survtui", "rpact", "Times as fast")
    for name, (words, settings, trials) in DESIGNS.items():
        cpu_seconds(settings, 10)  # compiles the kernels
        rounds = [(one_more_trial(settings, trials), in_rpact(name) if name != "C" else 0) for _ in range(3)]
        own, theirs = map(min, zip(*rounds))
        row(f"{name}: {words}", seconds(own), *([seconds(theirs), f"{theirs / own:.1f}"] if theirs else ["", ""]))
    print()
    heading("A million trials of design B, with Cox regression too", "Largest process")
    elapsed, megabytes = watched(*command(ALTERNATIVE, 1_000_000))
    row(seconds(elapsed), f"{megabytes:.0f} MB")
