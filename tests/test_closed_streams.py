"""A command's files are written whatever becomes of its output."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import DATA, SURVTUI, study_file

COMMANDS = {
    "fit": (["fit", DATA / "small_cohort.csv", "--to", "out"], "out/cox_fit.csv"),
    "run": (["run", "study.toml", "--out", "out"], "out/summary.csv"),
    "sample": (["sample", "study.toml"], "study.toml"),
    "help": (["--help"], "study.toml"),
}


@pytest.mark.parametrize("closed", ["reader", "descriptors"])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_closed_output_ends_quietly_and_loses_no_file(name, closed):
    study_file()
    arguments, file = COMMANDS[name]
    reader, writer = os.pipe()
    os.close(reader)
    before = (lambda: os.closerange(0, 2)) if closed == "descriptors" else None
    done = subprocess.run([*SURVTUI, *arguments], stdout=writer, stderr=subprocess.PIPE, text=True, preexec_fn=before)
    os.close(writer)
    assert done.returncode == 0 and "Error" not in done.stderr, done.stderr
    assert Path(file).stat().st_size


def test_a_file_that_ends_early_is_not_taken_for_an_interruption():
    script = (
        "import pickle, survtui.cli, survtui.store.registry as registry\n"
        "registry.list_runs = lambda: pickle.loads(b'')\n"
        "survtui.cli.main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "runs"], capture_output=True, text=True)
    assert done.returncode == 1 and "Error: EOFError" in done.stderr
