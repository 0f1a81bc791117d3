"""Each page's examples run in order. `bash` blocks need a cluster, and are left out."""

import os
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import ROOT, replicate_values, study

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
BLOCK = re.compile(r'^```(toml|csv|sh|python)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples(page):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, title, code in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(code)
        elif language == "toml":
            assert replicate_values(study(tomllib.loads(code)), 1)["reasons"] == []
        else:
            shell = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
            done = subprocess.run([*shell, code], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            assert "Failed replicates:" not in done.stdout.replace("Failed replicates: none", "")


def test_the_reference_is_up_to_date():
    assert runpy.run_path(ROOT / "docs/make_reference.py")["reference"]() == (ROOT / "docs/study-file.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
