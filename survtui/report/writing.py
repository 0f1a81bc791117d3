"""Write a report to a file."""

import base64
import io
import itertools
import re
import warnings
from pathlib import Path

import matplotlib

from survtui import paths
from survtui.errors import InputError
from survtui.report import figures, formats
from survtui.report.content import report_parts
from survtui.report.document import Figure
from survtui.results.run import Results

_FORMATS = {".html": (formats.as_html, "svg"), ".md": (formats.as_markdown, "png"), ".tex": (formats.as_latex, "pdf")}


def write_report(results: Results, path: Path) -> Path:
    """HTML holds its figures. Markdown and LaTeX get a folder of them beside the file."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a report's name must end in .html, .md or .tex")
    render, kind = _FORMATS[path.suffix.lower()]
    folder = re.sub(r"[^A-Za-z0-9-]", "-", path.stem) + "-figures"
    numbers = itertools.count(1)

    def place(figure: Figure) -> str:
        picture = io.BytesIO()
        figure.drawing.savefig(picture, format=kind, dpi=160)
        if kind == "svg":
            return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
        name = f"{folder}/figure-{next(numbers)}.{kind}"
        (path.parent / folder).mkdir(exist_ok=True)
        paths.write_atomic(path.parent / name, picture.getvalue(), durable=False)
        return name

    path.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(figures.STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs and empty panels, which the reader can see
        paths.write_atomic(path, render(list(report_parts(results)), place))
    return path
