"""Write a report to a file."""

import base64
import io
import warnings
from collections.abc import Iterable
from pathlib import Path

import matplotlib

from survtui import paths
from survtui.report import figures, formats, places
from survtui.report.content import report_parts
from survtui.report.document import Figure, Part
from survtui.results.run import Results

_FORMATS = {".html": formats.as_html, ".md": formats.as_markdown, ".tex": formats.as_latex}


def write_report(results: Results, path: Path) -> Path:
    results.require_no_loss(places.files_of(path))
    return write_parts(report_parts(results), path, results.manifest.file_mode)


def write_parts(parts: Iterable[Part], path: Path, mode: int) -> Path:
    """HTML holds its figures. Markdown and LaTeX get a folder of them beside the file.

    The parts are gone through in the figures' style, so a generator should draw them.
    """
    places.require_known_format(path)
    render, kind = _FORMATS[path.suffix.lower()], places.FIGURE_KINDS[path.suffix.lower()]
    folder = places.figure_folder(path)
    files: dict[Path, str | bytes] = {}

    def place(figure: Figure) -> str:
        picture = io.BytesIO()
        figure.drawing.savefig(picture, format=kind, dpi=160)
        if kind == "svg":
            return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
        name = f"figure-{len(files) + 1}.{kind}"
        files[folder / name] = picture.getvalue()
        return f"{folder.name}/{name}"

    with matplotlib.rc_context(figures.STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about glyphs and empty panels, which the reader can see
        files[path] = render(list(parts), place)
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        paths.write_atomic(file, content, mode=mode, durable=False)
    for earlier in set(places.existing_figures(path)) - set(files):
        earlier.unlink()
    return path
