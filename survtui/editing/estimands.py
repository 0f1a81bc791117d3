"""Change an estimand, which may be written short: `treated = "auto"` or `age = 0.03`."""

from collections.abc import Iterable
from typing import Any

from survtui.core.estimates import CURVE_MEASURES
from survtui.editing.draft import Draft
from survtui.study.factors import ESTIMANDS, Key, is_auto

_DEFINING_SETTINGS = ("of", "measure", "at", "marginal")


def is_estimand(key: Key) -> bool:
    return key[:-1] == ESTIMANDS


def estimand_names(draft: Draft) -> Iterable[str]:
    """Those in the table, and those that only factors give."""
    varied = [key[2] for key, _ in draft.varied_settings() if is_estimand(key[:3])]
    return dict.fromkeys([*draft.table(ESTIMANDS), *varied])


def is_short(draft: Draft, estimand: Key) -> bool:
    """It is written as nothing but its true value."""
    if estimand in dict(draft.varied_settings()):
        return True
    entry = draft.get(estimand)
    return entry is not None and not isinstance(entry, dict)


def make_room_for(draft: Draft, setting: Key) -> None:
    """Turn a short estimand into a table. A typed truth is dropped if the setting makes it another quantity."""
    estimand = setting[:-1]
    if is_short(draft, estimand):
        _spell_out(draft, estimand, keeps_truth=setting[-1] not in _DEFINING_SETTINGS)


def _spell_out(draft: Draft, estimand: Key, keeps_truth: bool) -> None:
    table: dict[str, Any] = {"of": estimand[-1]}
    entry = draft.get(estimand)
    if keeps_truth and entry is not None and not is_auto(entry):
        table["true"] = entry
    draft.put(estimand, table)

    def moved(key: Key) -> Key | None:
        if key != estimand:
            return key
        if keeps_truth:
            return (*estimand, "true")
        return None

    draft.move_varied_keys(moved)


def rename_estimand(draft: Draft, estimand: Key, new: str) -> None:
    """It stays the same quantity, and the methods and factors that name it follow."""
    if is_short(draft, estimand):
        _spell_out(draft, estimand, keeps_truth=True)
    table = draft.table(estimand)
    if "of" not in table and table.get("measure") not in CURVE_MEASURES:
        draft.put((*estimand, "of"), estimand[-1])
    for mention in [*_mentions(draft, estimand[-1]), estimand]:
        draft.rename(mention, new)


def remove_estimand(draft: Draft, estimand: Key) -> None:
    """A method that named only this one is left with none: it may not suit the others."""
    for mention in [*_mentions(draft, estimand[-1]), estimand]:
        draft.remove(mention)
    if not draft.table(ESTIMANDS):
        draft.put(ESTIMANDS, None)


def _mentions(draft: Draft, name: str) -> list[Key]:
    """Where each method's own `estimate` would name it."""
    return [("methods", label, "estimate", name) for label in draft.table(("methods",))]
