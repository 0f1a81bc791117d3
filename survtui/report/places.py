"""Which files belong to a report."""

import hashlib
import os
import re
from pathlib import Path

from survtui.errors import InputError

FIGURE_KINDS = {".html": "svg", ".md": "png", ".tex": "pdf"}


def figure_folder(report: Path) -> Path:
    """Its name needs no escaping in a link or in LaTeX. A hash keeps apart the names that this would make alike."""
    name = re.sub(r"[^A-Za-z0-9-]", "-", report.stem)
    if name != report.stem or not report.suffix.islower():
        name = f"{name}-{hashlib.sha256(os.fsencode(report.name)).hexdigest()[:8]}".lstrip("-")
    return report.parent / f"{name}-figures"


def existing_figures(report: Path) -> list[Path]:
    kind = FIGURE_KINDS.get(report.suffix.lower())
    found = figure_folder(report).glob("figure-*")
    return sorted(path for path in found if re.fullmatch(rf"figure-\d+\.{kind}", path.name))


def require_known_format(report: Path) -> None:
    if report.suffix.lower() not in FIGURE_KINDS:
        raise InputError(f"{report}: a report's name must end in .html, .md or .tex")


def files_of(report: Path) -> list[Path]:
    """What writing the report would replace."""
    require_known_format(report)
    return [report, *existing_figures(report)]
