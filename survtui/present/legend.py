"""What a table's method names, headings and marks stand for."""

import tomllib
from collections.abc import Iterable
from typing import Any

from survtui.errors import SurvtuiError
from survtui.present.decimals import BEST_MARK, FAILED_MARK, OFF_MARK
from survtui.present.method_words import method_in_words
from survtui.present.sheet import Field
from survtui.results.run import Results
from survtui.study.factors import leaves, split_key
from survtui.study.presets import read_text

MARKS = {
    BEST_MARK: "marks a method whose paired lead over every other is beyond its 95% interval.",
    OFF_MARK: "marks a bias or a coverage that is further from 0 or 0.95 than its 95% Monte Carlo interval allows.",
    FAILED_MARK: "marks a value that leaves out failed replicates, and a number after it counts them.",
}


def method_meanings(results: Results) -> dict[str, str]:
    """From the run's study file, which need not be valid. Without it, the models alone are known."""
    try:
        tables = tomllib.loads(read_text(results.folder.study_file))
    except (SurvtuiError, OSError, tomllib.TOMLDecodeError):
        tables = {}
    meanings = {}
    for label, known in results.manifest.methods.items():
        try:
            meanings[label] = _meaning(label, tables)
        except (AttributeError, KeyError, TypeError):  # the file has been edited, or a factor brings the method
            meanings[label] = method_in_words({"model": known["model"]})
    return meanings


def _meaning(label: str, tables: dict[str, Any]) -> str:
    changed = [name[name.find("methods.") :] for name, _ in leaves(tables.get("vary", {})) if "methods." in name]
    varied = dict.fromkeys(key[2] for key in map(split_key, changed) if len(key) > 2 and key[1] == label)
    words = method_in_words({key: value for key, value in tables["methods"][label].items() if key not in varied})
    if varied:
        words += f" (by scenario: {', '.join(varied)})"
    return words


def heading_meanings(fields: Iterable[Field]) -> dict[str, str]:
    """Of the headings that are cut short."""
    return {field.heading: field.title for field in fields if field.heading.casefold() != field.title.casefold()}


def marks_in(table: list[list[str]]) -> list[str]:
    """A sentence for each mark that follows a figure in the table."""
    figures = "".join(cell.partition(" ±")[2] for row in table[1:] for cell in row)
    return [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in figures]
