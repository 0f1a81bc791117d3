"""What `--set KEY=VALUE` means: a value, the levels of a factor, or a removal."""

from typing import Any

from survtui.editing.declarations import declarations_of
from survtui.editing.draft import Draft
from survtui.editing.estimands import is_estimand, make_room_for, remove_estimand
from survtui.editing.toml_text import parse_value, split_commas, split_levels
from survtui.errors import InputError
from survtui.study.factors import Key, is_auto, leaves, split_key
from survtui.study.schema import SCENARIO_TABLES, TABLES
from survtui.study.settings import is_list, problem_with


def assign_text(draft: Draft, assignment: str) -> None:
    """One KEY=VALUE as it was typed. Commas separate values, and an empty value removes the setting."""
    dotted, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not dotted:
        raise InputError(f'--set "{assignment}": write KEY=VALUE, as in data.n=500')
    parts = split_commas(text)
    value: Any
    if not text:
        value = None
    elif len(parts) > 1 and dotted.split(".")[0] in TABLES:  # a title may hold commas
        try:
            value = [parse_value(part) for part in split_levels(text)]
        except InputError as error:
            raise InputError(f'--set "{assignment}": {error}') from None
    else:
        value = parse_value(text)
    assign(draft, dotted.replace('"', ""), value)


def assign(draft: Draft, dotted: str, value: Any) -> None:
    """Set a value in every scenario, or remove it with None. A list makes a factor, unless the setting is a list."""
    key = split_key(dotted)
    if key[0] == "vary" and len(key) > 1:
        _assign_factor(draft, key[1], value)
        return
    if is_estimand(key) and value is None:
        remove_estimand(draft, key)
        return
    if is_estimand(key[:-1]):
        if value is not None:
            make_room_for(draft, key)
        if key[-1] == "true" and is_auto(value):
            value = None
    _take_from_labelled_factor(draft, key)

    declarations = declarations_of(draft, key)
    if declarations and all(map(is_list, declarations)):
        if value is not None and not isinstance(value, list) and problem_with(declarations[0], value):
            value = [value]
    elif isinstance(value, list) and key[0] in SCENARIO_TABLES:
        draft.put_factor(dotted, value)
        return

    if dotted not in draft.factors():
        draft.put(key, value)
    elif value is None:
        draft.put_factor(dotted, None)
        draft.put(key, None)
    else:
        draft.put_factor(dotted, [value])  # the factor keeps its column in the results


def _assign_factor(draft: Draft, dotted: str, value: Any) -> None:
    factor, _, level = dotted.partition(".")
    if level and isinstance(draft.factors().get(factor), dict):
        draft.put(("vary", factor, level), value)
    elif value is None or isinstance(value, list | dict):
        draft.put_factor(dotted, value)
    else:
        draft.put_factor(dotted, [value])


def _take_from_labelled_factor(draft: Draft, key: Key) -> None:
    factor = draft.labelled_factor_of(key)
    if not factor:
        return
    levels = {}
    for level, settings in draft.factors()[factor].items():
        levels[level] = {dotted: value for dotted, value in leaves(settings) if split_key(dotted) != key}
    draft.put_factor(factor, levels)
