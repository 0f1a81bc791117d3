"""Find columns by their names."""

import re
from collections.abc import Collection
from dataclasses import replace

from survtui.errors import InputError
from survtui.files.choices import Reading
from survtui.text import unknown

_ROLE_NAMES = {
    "time": ("time", "duration", "futime", "survtime", "survival_time", "follow_up", "followup", "t"),
    "event": ("event", "status", "dead", "death", "died", "observed", "e"),
}
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def words(name: str) -> str:
    """PatientID, patient.id and "Patient id" all become "patient id"."""
    return " ".join(_WORD_BREAK.sub(" ", name).casefold().split())


def find_column(columns: Collection[str], name: str) -> str:
    name = str(name)
    if name in columns:
        return name
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise InputError(unknown("column", name, columns))
    return alike[0]


def _guess_column(columns: Collection[str], role: str) -> str | None:
    """The one column whose name says that it is the time, or the event."""
    by_folded = {name.casefold().replace(" ", "_"): name for name in columns}
    if role in by_folded:
        return by_folded[role]
    found = [by_folded[name] for name in _ROLE_NAMES[role] if name in by_folded]
    if len(found) == 1:
        return found[0]
    return None


def with_columns_found(reading: Reading, columns: Collection[str]) -> Reading:
    """Each column spelt as in the file, and the time and event guessed where their names allow."""

    def find(name: str | None) -> str | None:
        return name and find_column(columns, name)

    def find_each(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(dict.fromkeys(find_column(columns, name) for name in names))

    time = find(reading.time) or _guess_column(columns, "time")
    event = find(reading.event) or _guess_column(columns, "event")
    is_stset = "_t" in columns and "_d" in columns
    if is_stset and not (reading.time or reading.event or (time and event)):
        time, event = "_t", "_d"
    return replace(
        reading,
        time=time,
        origin=find(reading.origin),
        event=event,
        covariates=find_each(reading.covariates),
        categorical=find_each(reading.categorical),
        entry=find(reading.entry),
        id=find(reading.id),
        strata=find_each(reading.strata),
        weights=find(reading.weights),
        cluster=find(reading.cluster),
        of_methods=reading.of_methods.among(columns),
    )
