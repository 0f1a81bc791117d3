"""Forms for everything that a study file can say, with a live preview."""

import asyncio
from collections.abc import Iterator
from functools import partial

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input

from survtui.core.estimates import CURVE_MEASURES
from survtui.editing import forms
from survtui.editing.estimand_choices import estimand_choices
from survtui.editing.estimands import is_estimand, remove_estimand
from survtui.editing.toml_text import split_commas
from survtui.errors import InputError, StudyError, SurvtuiError, explain
from survtui.study.factors import Key
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS
from survtui.tui.dialogs import Pick, Prompt
from survtui.tui.editing import Editing
from survtui.tui.external_editor import edit_outside
from survtui.tui.flow import flow
from survtui.tui.screens.page import Page
from survtui.tui.widgets.form import FieldRow, Form
from survtui.tui.widgets.preview import Preview
from survtui.tui.widgets.tabs import Plain, Tabs

_HINTS = {
    "Study": "Ctrl+N adds a parameter.",
    "Covariates": "Ctrl+N adds a covariate, and F8 removes this one.",
    "Time": "Ctrl+N adds a competing cause, and F8 removes one.",
    "Methods": "Ctrl+N adds a method, and F8 removes this one.",
    "Evaluate": "Ctrl+N adds an estimand, for bias, coverage and power, and F8 removes this one.",
    "Censoring": "Leave these empty for no censoring.",
    "Trial": "Leave these empty unless the study is a clinical trial. Dropout is set under Censoring.",
    "Factors": "Typing 1, 2, 3 into any field makes it a factor. Ctrl+N adds a labelled level, "
    "which can change several settings at once, and F8 removes one. "
    "Solve finds a sample size, or any other setting, for a target; F8 there removes it.",
}
_SETTLE_SECONDS = 0.15


class DesignPage(Page):
    NAME = "Design"
    AUTO_FOCUS = ""
    HELP = (
        "Up and Down move between fields, and PgUp and PgDn between sections. Enter lists the choices of a ▾ field. "
        "Typing 1, 2, 3 into a field makes it a factor, marked ×3. Grey text is a default. "
        "Esc leaves the field, so that the digits and q work as keys; F2 to F6 change screen at any time."
    )
    BINDINGS = [
        Binding("pagedown", "section(1)", "Section", priority=True, tooltip="The next section"),
        Binding("pageup", "section(-1)", "Previous section", show=False, priority=True),
        Binding("ctrl+r", "run", "Run", tooltip="Run the study as it stands"),
        Binding("ctrl+s", "save", "Save", tooltip="Save the study"),
        Binding("f12", "save(True)", "Save as", show=False, tooltip="Save under another name"),
        Binding("ctrl+n", "add", "Add", tooltip="Add a parameter, covariate, method, estimand or level"),
        Binding("f8", "remove", "Remove", show=False, tooltip="Remove what this field belongs to"),
        Binding("ctrl+z", "undo", "Undo", show=False, tooltip="Undo the last edit"),
        Binding("ctrl+g", "go_to_problem", "Go to the error", show=False),
        Binding("f7", "next_scenario", "Next preview", show=False, tooltip="Preview the next scenario"),
        Binding("ctrl+o", "editor", "Editor", tooltip="Open the TOML in $EDITOR"),
        Binding("ctrl+q", "app.quit", "Quit", priority=True, system=True),
        Binding("q", "app.quit", "Quit", show=False, system=True),  # or the footer would have both
        Binding("enter", "step(0)", show=False, system=True),
        Binding("up", "step(-1)", show=False, system=True),
        Binding("down", "step(1)", show=False, system=True),
        Binding("escape", "leave_field", show=False, system=True),
    ]

    def parts(self) -> Iterator[Widget]:
        self._tabs, self._form, self._preview = (Tabs(forms.SECTIONS, "Study", id="sections"), Form(), Preview())
        self._help, self._building = Plain(id="help"), asyncio.Lock()
        self._shown: Editing | None = None
        self._problem: StudyError | None = None
        self._scenario, self._last_edited = 0, Key()
        yield from (self._tabs, Horizontal(self._form, self._preview), self._help)

    @property
    def _editing(self) -> Editing:
        if self.app.editing is None:
            self.app.editing = Editing(forms.NEW_STUDY, "new-study")
        return self.app.editing

    def update_view(self) -> None:
        if self._shown is not self._editing:
            self._shown, self._scenario, self._tabs.current = self._editing, 0, "Study"
            self.call_next(self._rebuild if self.app.wants_fields else self._rebuild_at_rest)
            self.app.wants_fields = False
            self._check()
        self._show_name()

    async def on_screen_suspend(self) -> None:
        if self.app.current_mode != self.NAME:  # so that the digits still change screen on the way back
            await self.action_leave_field()

    async def _rebuild_at_rest(self) -> None:
        await self._rebuild()
        await self.action_leave_field()

    def _show_name(self) -> None:
        if self._editing.is_changed:
            self.show_subject(f"unsaved: {self._editing.name}")
        else:
            self.show_subject(self._editing.name)

    async def _rebuild(self, focus: Key | None = None) -> None:
        async with self._building:
            draft, section = self._editing.draft, self._tabs.current
            groups = await asyncio.to_thread(forms.groups_of, draft, section)  # an outside class is slow to import
            await self._form.fill(groups, draft, _HINTS.get(section, ""))
            self._show_problems()
            rows = self._form.rows
            self._help.say("")
            if rows:
                wanted = [row for row in rows if row.field.key == focus]
                row = (wanted or rows)[0]
                self.set_focus(row.input, scroll_visible=False)
                self.call_after_refresh(self._form.scroll_to_center, row, animate=False)  # it has no place before that

    def _check(self) -> None:
        self._show_name()
        self.work_on(self._validate_and_preview)

    async def _validate_and_preview(self) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        editing = self._editing
        try:
            study = await asyncio.to_thread(editing.study)
            self._problem = None
            self._show_problems()
            total = len(study.scenarios)
            await self._preview.compute(study.text, editing.folder, self._scenario % total + 1, total)
        except SurvtuiError as error:
            self._problem = _as_study_error(error)
            self._show_problems()
            self._preview.show_problem(f"{self._problem}\n\nCtrl+G goes there.")

    def on_compiling(self) -> None:
        if self.app.helper.is_compiling and not self._problem:
            self._preview.show_compiling()

    def _problem_row(self) -> FieldRow | None:
        key = self._problem.key if self._problem else ""
        keys = (key, key.removeprefix("vary.")) if self._tabs.current != "Factors" else (key, f"vary.{key}")
        return next((row for row in self._form.rows if row.field.dotted in keys), None)

    def _show_problems(self) -> None:
        at_fault = self._problem_row()
        for row in self._form.rows:
            row.show_state(self._editing.draft, self._problem.problem if self._problem and row is at_fault else "")
        self._tabs.flagged = forms.section_of(self._problem.key) if self._problem else ""
        self._tabs.redraw()

    def _change(self, what: Key, change: partial[None]) -> None:
        """A run of edits to one field is undone together."""
        editing, before = self._editing, self._editing.draft.text
        try:
            change()
        except Exception as error:  # tomlkit cannot edit every way of writing a table
            editing.draft.replace_text(before)
            if isinstance(error, InputError):
                raise
            raise InputError(f"{explain(error)}. Ctrl+O opens the file itself") from None
        if editing.draft.text != before:
            if not what or what != self._last_edited:
                editing.history.append(before)
            self._last_edited = what
            self._check()

    def _write(self, row: FieldRow) -> None:
        if row.input.value != row.written and self._shown is self.app.editing:
            try:
                self._change(row.field.key, partial(row.field.write, self._editing.draft, row.input.value))
                row.typing_problem = ""
            except InputError as error:
                row.typing_problem = str(error)
            row.written = row.input.value
            row.needs_rebuild = row.field.shapes_form and not row.typing_problem
            row.show_state(self._editing.draft, "")
            if is_estimand(row.field.key[:-1]):
                self._read_others_again(row)

    def _read_others_again(self, edited: FieldRow) -> None:
        """The fields of an estimand that is written short share one value in the file."""
        for row in self._form.rows:
            if row is not edited and row.field.key[:-1] == edited.field.key[:-1] and not row.typing_problem:
                row.read_again(self._editing.draft)

    def on_input_changed(self, event: Input.Changed) -> None:
        if (row := self._form.row_of(event.input)) and row.field.kind != "name":  # a name counts once it is whole
            self._write(row)

    async def _commit(self, row: FieldRow | None, then: Key | None = None) -> None:
        """Finish with a field. A new name, law or model changes the form around it."""
        if row is None:
            return
        self._write(row)
        if row.needs_rebuild:
            row.needs_rebuild, key = False, row.field.key
            if row.field.kind != "name":
                self._change(key, partial(forms.drop_what_no_longer_applies, self._editing.draft, key[:-1]))
                await self._rebuild(then or key)
                return
            focus = then or key
            if focus[: len(key)] == key:
                focus = (*key[:-1], row.input.value.strip(), *focus[len(key) :])
            await self._rebuild(focus)

    async def on_input_blurred(self, event: Input.Blurred) -> None:
        target = self._form.row_of(self.focused)
        await self._commit(self._form.row_of(event.input), target.field.key if target else None)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.focused and (row := self._form.row_of(event.widget)):
            self._form.rest_on(None)
            help = row.field.help
            if factor := row.field.varied_by(self._editing.draft):
                help += f" The factor {factor} overrides it."
            elif row.field.choices:
                help += " Enter lists the choices."
            self._help.say(help)

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if (row := self._form.row_of(event.input)) and row.field.choices:
            self._choose(row)
        else:
            await self.action_step(1)

    @flow
    async def _choose(self, row: FieldRow) -> None:
        field, typed = row.field, split_commas(row.input.value)
        dialog = Pick(field.dotted, field.choices, row.input.value, ticked=typed if field.takes_several else None)
        if (answer := await self.ask(dialog)) is not None and row in self._form.rows:
            row.input.value = ", ".join(answer) if field.takes_several else answer
            await self._commit(row)

    async def action_step(self, steps: int) -> None:
        row = self._form.row_of(self.focused) or self._form.resting
        place = self._form.rows.index(row) + steps if row else 0
        await self._commit(row)
        if self._form.rows:
            target = self._form.rows[place % len(self._form.rows)]
            self.set_focus(target.input, scroll_visible=False)
            self._form.scroll_to_widget(target, animate=False)
            if target is self._form.rows[0]:
                self._form.scroll_home(animate=False)
            elif target is self._form.rows[-1]:
                self._form.scroll_end(animate=False)

    async def action_leave_field(self) -> None:
        await self._commit(self._form.row_of(self.focused))
        self._form.rest_on(self._form.row_of(self.focused) or self._form.resting)
        self.set_focus(None)
        self._help.say("Enter, Up or Down goes into the fields. 1 to 5 change screen, and q quits.")

    async def _show_section(self, name: str, focus: Key | None = None) -> None:
        await self._commit(self._form.row_of(self.focused))
        self._tabs.current = name
        await self._rebuild(focus)

    def show_tab(self, name: str) -> None:
        self.call_next(self._show_section, name)

    async def action_section(self, steps: int) -> None:
        await self._show_section(self._tabs.after(steps))

    async def action_go_to_problem(self) -> None:
        try:
            await asyncio.to_thread(self._editing.study)  # the last keys may not have been checked yet
        except SurvtuiError as error:
            self._problem = _as_study_error(error)
        if self._problem:
            await self._show_section(forms.section_of(self._problem.key))
            if row := self._problem_row():
                self.set_focus(row.input)

    def action_next_scenario(self) -> None:
        self._scenario += 1
        self._check()

    async def _finish_typing(self) -> None:
        """What is saved or run must be what the form shows."""
        await self._commit(self._form.row_of(self.focused))
        for row in self._form.rows:
            if row.typing_problem:
                raise InputError(f"{row.field.dotted}: {row.typing_problem}")

    @flow
    async def action_run(self) -> None:
        await self._finish_typing()
        await self.app.start(self._editing.study)

    @flow
    async def action_save(self, new_name: bool = False) -> None:
        await self._finish_typing()
        await self.app.save(self._editing, new_name)
        self.update_view()

    async def action_undo(self) -> None:
        if self._editing.history:
            row = self._form.row_of(self.focused)
            self._editing.draft.replace_text(self._editing.history.pop())
            self._last_edited = ()
            self._check()
            await self._rebuild(row.field.key if row else None)

    async def _ask_what_to_add(self, section: str) -> tuple[Key, object] | None:
        draft = self._editing.draft
        if section == "Methods":
            if model := await self.ask(Pick("Add which model?", forms.model_choices())):
                return draft.unused_key(("methods",), model.split(".")[-1]), {"model": model}
        elif section == "Covariates":
            if law := await self.ask(Pick("Add a covariate of which law?", forms.law_choices(COVARIATE_LAWS))):
                return draft.unused_key(("covariates",), "z"), {"law": law}
        elif section == "Time":
            if law := await self.ask(Pick("Add a competing cause of which law?", forms.law_choices(TIME_LAWS))):
                return draft.unused_key(("competing",), "other"), {"law": law, "effect": "ph"}
        elif section == "Study":
            if name := await self.ask(Prompt("Name of the new parameter")):
                return draft.unused_key(("parameters",), name), 0
        elif section == "Evaluate":
            choices = await asyncio.to_thread(estimand_choices, draft, self._editing.folder)
            options = {words: choice.help for words, choice in choices.items()}
            if words := await self.ask(Pick("Add which estimand?", options)):
                return choices[words].entry(draft)
        elif section == "Factors":
            if names := await self.ask(Prompt("The factor and its new level, as in hazard.strong", read=_level_names)):
                return ("vary", *names), draft.get(("vary", *names)) or {}
        else:
            raise InputError("Ctrl+N adds to the sections Study, Covariates, Time, Methods, Evaluate and Factors.")
        return None

    @flow
    async def action_add(self) -> None:
        await self._finish_typing()
        if addition := await self._ask_what_to_add(self._tabs.current):
            key, value = addition
            self._change((), partial(self._editing.draft.put, key, value))
            if self._editing.draft.get((*key, "measure")) in CURVE_MEASURES:
                key = (*key, "at")  # which it still needs
            await self._rebuild(key)

    @flow
    async def action_remove(self) -> None:
        row, draft = self._form.row_of(self.focused), self._editing.draft
        if not row:
            return
        key = row.field.key
        if key[0] in ("covariates", "competing", "methods"):
            self._change((), partial(draft.remove, key[:2]))
        elif key[0] == "solve":
            self._change((), partial(draft.put, key[:1], None))
        elif is_estimand(key[:3]):
            self._change((), partial(remove_estimand, draft, key[:3]))
        elif key[0] == "vary" and len(key) > 2 and len(draft.table(key[:2])) != 1:  # one of several levels
            self._change((), partial(draft.put, key, None))
        elif key[0] == "vary":
            self._change((), partial(draft.put_factor, key[1], None))
        else:
            self._change((), partial(row.field.write, draft, ""))
        self.app.tell("Removed. Ctrl+Z brings it back.")
        await self._rebuild()

    @flow
    async def action_editor(self) -> None:
        await self._commit(self._form.row_of(self.focused))
        if (edited := await edit_outside(self.app, self._editing.draft.text)) is not None:
            self._change((), partial(self._editing.draft.replace_text, edited))
            await self._rebuild()


def _as_study_error(error: SurvtuiError) -> StudyError:
    if isinstance(error, StudyError):
        return error
    return StudyError("", str(error))


def _level_names(typed: str) -> tuple[str, str]:
    factor, _, level = (part.strip() for part in typed.partition("."))
    if not factor or not level:
        raise InputError("write the factor's name, a point, and the level's name")
    return factor, level
