"""Wording and number formats shared by messages, tables and reports."""

import math
import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROL.sub(" ", text)


def listing(items: Iterable[object], most: int = 12) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def joined(items: Sequence[object], most: int = 12, word: str = "and") -> str:
    """As in a sentence: "a, b and c"."""
    if not 1 < len(items) <= most:
        return listing(items, most)
    return f"{listing(items[:-1], most)} {word} {items[-1]}"


def unknown(kind: str, name: str, allowed: Iterable[str]) -> str:
    """Name what was not recognised, the nearest match, and what is allowed."""
    import difflib

    by_folded = {item.casefold(): item for item in allowed}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    hint = f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
    return f'unknown {kind} "{name}".{hint} Allowed: {listing(by_folded.values(), 16) or "none"}'


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def number(value: float | None, digits: int = 4) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:z.{digits}g}"


def rounded(value: float, digits: int = 6) -> float:
    """To so many significant digits, for a number that people will read in a study file."""
    return float(f"{value:.{digits}g}")


def p_value(value: float) -> str:
    return "–" if math.isnan(value) else "<0.0001" if value < 1e-4 else f"{value:.4f}"


def decimals_of(value: float, error: float) -> int:
    """As many as the error supports."""
    decimals = min(6, max(0, math.ceil(-math.log10(error) + 0.3))) if 1e-14 < error < math.inf else 3
    return max(decimals, 3 if abs(value) <= 1 else 1)


def with_error(value: float, error: float, decimals: int | None = None) -> str:
    """An estimate and its standard error, by default to as many decimals as the error supports."""
    if math.isnan(value):
        return "–"
    if math.isnan(error):
        return number(value, 3)
    if not abs(value) < 1e7:
        return f"{value:.2e} ±{error:.0e}"
    if decimals is None:
        decimals = decimals_of(value, error)
    return f"{value:z.{decimals}f} ±{error:.{decimals}f}"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"


def with_signs_aligned(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """In a column that has negative numbers, the others get a space for a sign."""
    signed = [any(re.match(r"-\d", cell) for cell in column) for column in zip(*rows)]
    return [[" " * (has_sign and cell[:1] != "-") + cell for cell, has_sign in zip(row, signed)] for row in rows]


def aligned(rows: Iterable[Sequence[str]]) -> str:
    """A plain table with its columns lined up."""
    from rich.cells import cell_len

    cells = with_signs_aligned([[printable(cell).replace("\n", " ") for cell in row] for row in rows])
    widths = [max(map(cell_len, column)) for column in zip(*cells)]
    lines = ("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths)) for row in cells)
    return "\n".join(line.rstrip() for line in lines)
