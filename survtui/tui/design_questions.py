"""What the Design screen asks: a field's value, what to add, and which field to go to."""

import asyncio

from survtui.editing import forms
from survtui.editing.choices import law_choices, model_choices
from survtui.editing.estimand_choices import estimand_choices
from survtui.editing.form_fields import FormField
from survtui.editing.outline import Outline
from survtui.editing.relevance import place_of
from survtui.editing.toml_text import split_commas
from survtui.errors import InputError
from survtui.study.factors import Key
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS
from survtui.tui.dialogs import Pick, Prompt, Search
from survtui.tui.editing import Editing
from survtui.tui.screens.page import AppScreen


class _PickFirstOfSeveral(Pick):
    """For a list that is still empty, so that Enter without a tick takes the entry under the cursor."""

    def action_choose(self) -> None:
        if not self._ticked:
            self.action_tick()
        super().action_choose()


async def ask_for_value(screen: AppScreen, field: FormField, typed: str) -> str | None:
    """The field's new text, from its choices."""
    if not field.takes_several:
        return await screen.ask(Pick(field.label, field.choices, typed or field.default))
    ticked = split_commas(typed)
    dialog = Pick if ticked else _PickFirstOfSeveral
    answer = await screen.ask(dialog(field.label, dict.fromkeys(ticked, "") | field.choices, ticked=ticked))
    return None if answer is None else ", ".join(answer)


async def ask_what_to_add(screen: AppScreen, editing: Editing, section: str) -> tuple[Key, object] | None:
    """The key and value of a new entry."""
    draft = editing.draft
    if section == "Methods":
        if model := await screen.ask(Pick("Add which model?", model_choices())):
            return draft.unused_key(("methods",), model.split(".")[-1]), {"model": model}
    elif section == "Covariates":
        if law := await screen.ask(Pick("Add a covariate of which law?", law_choices(COVARIATE_LAWS))):
            return draft.unused_key(("covariates",), "z"), {"law": law}
    elif section == "Time":
        if law := await screen.ask(Pick("Add a competing cause of which law?", law_choices(TIME_LAWS))):
            return draft.unused_key(("competing",), "other"), {"law": law, "effect": "ph"}
    elif section == "Study":
        if name := await screen.ask(Prompt("Name of the new parameter")):
            return draft.unused_key(("parameters",), name), 0
    elif section == "Evaluate":
        choices = await asyncio.to_thread(estimand_choices, draft, editing.folder)
        options = {words: choice.help for words, choice in choices.items()}
        if words := await screen.ask(Pick("Add which estimand?", options)):
            return choices[words].entry(draft)
    elif section == "Factors":
        if names := await screen.ask(Prompt("The factor and its new level, as in hazard.strong", read=_level_names)):
            return ("vary", *names), draft.get(("vary", *names)) or {}
    else:
        raise InputError("Ctrl+N adds to the sections Study, Covariates, Time, Methods, Evaluate and Factors.")
    return None


def _level_names(typed: str) -> tuple[str, str]:
    factor, _, level = (part.strip() for part in typed.partition("."))
    if not factor or not level:
        raise InputError("write the factor's name, a point, and the level's name")
    return factor, level


async def ask_which_field(screen: AppScreen, editing: Editing) -> tuple[str, Key] | None:
    """A section and a key, from all the fields that apply."""
    fields = await asyncio.to_thread(_fields_by_title, editing)
    options = {title: f"{field.dotted}: {field.help}" for title, (_, field) in fields.items()}
    if title := await screen.ask(Search("Go to which setting?", options)):
        section, field = fields[title]
        return section, field.key
    return None


def _fields_by_title(editing: Editing) -> dict[str, tuple[str, FormField]]:
    """A field that is in two sections is listed for the first."""
    outline, found, listed = Outline(editing.draft), {}, set()
    for section in forms.SECTIONS:
        for group in forms.groups_of(editing.draft, section, editing.folder):
            for field in group.fields:
                if field.key not in listed and place_of(field, outline) != "hidden":
                    listed.add(field.key)
                    found[f"{field.label} · {group.title or section}"] = (section, field)
    return found
