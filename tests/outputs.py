"""Runs that several tests share, and ways to read what they print and write."""

import io
import json
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from support import command, study_file

_FINISHED = {}


@dataclass
class Finished:
    """A run made on the command line, with its own home, because it outlives the home of any one test."""

    home: Path
    printed: str = ""

    @cached_property
    def each_table(self):
        """What is printed when every measure has a table of its own."""
        return self.command("show", "run", "--metric", "all")

    def command(self, *arguments):
        homes = {f"XDG_{name}_HOME": str(self.home / name.lower()) for name in ("DATA", "CONFIG")}
        return command(*arguments, cwd=self.home, env=os.environ | homes).stdout

    def csv(self, name):
        return pd.read_csv(self.home / "run" / f"{name}.csv").fillna({"versus": "", "term": ""})

    def report(self, suffix):
        path = self.home / f"report.{suffix}"
        if not path.exists():
            self.command("report", "run", "--to", path)
        return path.read_text()

    def first_sample(self):
        """The training rows and the test rows of the first replicate."""
        rows = pd.read_csv(io.StringIO(self.command("sample", "study.toml", "--plugin", "plugin.py")))
        return rows[rows.split == "train"], rows[rows.split == "test"]

    def section(self, stat, term=""):
        """The lines printed under the title of one measure."""
        ending = f", for {term} ({stat})" if term else f" ({stat})"
        blocks = [block.splitlines() for block in self.each_table.split("\n\n")]
        (lines,) = [lines[1:] for lines in blocks if lines[0].endswith(ending)]
        return lines


def finished_run(tmp_path_factory, changes, plugin=None):
    """The base study with these changes, run once however many tests ask for it."""
    key = json.dumps([changes, plugin])
    if key not in _FINISHED:
        run = Finished(tmp_path_factory.mktemp("finished"))
        study_file(changes, run.home / "study.toml")
        options = ["--out", "run", "--workers", 1]
        if plugin:
            (run.home / "plugin.py").write_text(plugin)
            options += ["--plugin", "plugin.py"]
        run.printed = run.command("run", "study.toml", *options)
        _FINISHED[key] = run
    return _FINISHED[key]


def cells(line):
    """The cells of a printed row, which are two or more spaces apart."""
    return re.split(r" {2,}", line.strip())


def is_rounded(shown, value):
    """Whether the text is the value, to as many decimals as the text has."""
    decimals = len(shown.partition(".")[2])
    return abs(float(shown) - value) <= 0.5001 * 10**-decimals


PROBED_ROWS = 20
PROBE = f"""
import survtui

def probe(row):
    survtui.metric(f"risk_{{row}}")(lambda risk: risk[row])
    survtui.metric(f"survival_{{row}}")(lambda survival: survival[row])

for row in range({PROBED_ROWS}):
    probe(row)
"""


def probes(kind):
    """The metrics of the plugin PROBE that give each test row's risk, or its survival at the horizon."""
    return [f"{kind}_{row}" for row in range(PROBED_ROWS)]


def probed(run, method, kind):
    """What a method predicted for the test rows of a run's only replicate."""
    rows = run.csv("replicates").query("method == @method").set_index("metric").loc[probes(kind)]
    assert set(rows.status) == {"ok"}, rows.message.iloc[0]
    return rows.value.to_numpy()
