"""Forms for everything that a study file can say, with a live preview."""

import asyncio
from collections.abc import Iterator
from functools import partial

from textual import events
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input

from survtui.core.estimates import CURVE_MEASURES
from survtui.editing import forms
from survtui.editing.estimands import is_estimand, remove_estimand
from survtui.errors import InputError, StudyError, SurvtuiError, explain
from survtui.study.factors import Key
from survtui.study.topics import NEW_STUDY
from survtui.tui.design_help import help_for, hint_for
from survtui.tui.design_questions import ask_for_value, ask_what_to_add, ask_which_field
from survtui.tui.editing import Editing
from survtui.tui.external_editor import edit_outside
from survtui.tui.flow import flow
from survtui.tui.screens.page import Page
from survtui.tui.widgets.file_view import FileView
from survtui.tui.widgets.form import FieldRow, Form, Stop
from survtui.tui.widgets.preview import Preview
from survtui.tui.widgets.tabs import Plain, Tabs

_SETTLE_SECONDS = 0.15


class DesignPage(Page):
    NAME = "Design"
    AUTO_FOCUS = ""
    HELP = (
        "Up and Down move between fields, and PgUp and PgDn between sections. Enter lists the choices of a ▾ field. "
        "Enter on More unfolds the rare fields, and Tab completes a name in an expression. Grey text is a default. "
        "Typing 1, 2, 3 into a field makes it a factor, marked ×3, and ? marks the one that is solved for. "
        "Esc leaves the field, so that the digits and q work as keys; F2 to F6 change screen at any time."
    )
    BINDINGS = [
        Binding("pagedown", "section(1)", "Section", priority=True, tooltip="The next section"),
        Binding("pageup", "section(-1)", "Previous section", show=False, priority=True),
        Binding("ctrl+r", "run", "Run", tooltip="Run the study as it stands"),
        Binding("ctrl+s", "save", "Save", tooltip="Save the study"),
        Binding("f12", "save(True)", "Save as", show=False, tooltip="Save under another name"),
        Binding("ctrl+n", "add", "Add", tooltip="Add a parameter, covariate, method, estimand or level"),
        Binding("ctrl+f", "find", "Find", priority=True, tooltip="Go to any setting, by its label or its key"),
        Binding("f8", "remove", "Remove", show=False, tooltip="Remove what this field belongs to"),
        Binding("ctrl+z", "undo", "Undo", show=False, tooltip="Undo the last edit"),
        Binding("ctrl+g", "go_to_problem", "Go to the error", show=False),
        Binding("f7", "next_scenario", "Next preview", show=False, tooltip="Preview the next scenario"),
        Binding("f9", "turn_preview", "More preview", show=False, tooltip="The rest of the preview, if room is short"),
        Binding("ctrl+o", "editor", "Editor", show=False, tooltip="Open the TOML in $EDITOR"),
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
        self._file = FileView()
        self._shown: Editing | None = None
        self._problem: StudyError | None = None
        self._scenario, self._last_edited = 0, Key()
        yield from (self._tabs, Horizontal(Vertical(self._form, self._file, id="editor"), self._preview), self._help)

    @property
    def _editing(self) -> Editing:
        if self.app.editing is None:
            self.app.editing = Editing(NEW_STUDY, "new-study")
        return self.app.editing

    def update_view(self) -> None:
        if self._shown is not self._editing:
            self._shown, self._scenario, self._tabs.current = self._editing, 0, "Study"
            self._form.unfolded.clear()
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
            # An outside class is slow to import, and a file to read.
            groups = await asyncio.to_thread(forms.groups_of, draft, section, self._editing.folder)
            await self._form.fill(groups, draft, hint_for(section, draft))
            self._show_problems()
            self._help.say("")
            self._preview.follow(section)
            self._file.show(draft.text, section)
            wanted = [row for row in self._form.rows if row.field.key == focus]
            if stops := wanted or self._form.stops:
                await self._form.go_to(stops[0])
                self._show_help()

    def _check(self) -> None:
        self._show_name()
        self.work_on(self._validate_and_preview)

    async def _validate_and_preview(self) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        editing = self._editing
        self._file.show(editing.draft.text, self._tabs.current)
        try:
            study = await asyncio.to_thread(editing.study)
            self._problem = None
            self._show_problems()
            total = len(study.scenarios)
            await self._preview.compute(study.text, editing.folder, self._scenario % total + 1)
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
        return self._form.row_for(*keys)

    def _problem_section(self) -> str:
        """This one, if it has the field: some are in two."""
        if not self._problem:
            return ""
        if self._problem_row():
            return self._tabs.current
        return forms.section_of(self._problem.key)

    def _show_problems(self) -> None:
        at_fault = self._problem_row()
        if at_fault and at_fault.input is self.focused and at_fault.input.offers():
            at_fault = None  # a name that is half typed is no fault yet
        for row in self._form.rows:
            row.show_state(self._editing.draft, self._problem.problem if self._problem and row is at_fault else "")
        self._form.show_what_applies()
        self._tabs.flagged = self._problem_section()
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
            self._form.show_what_applies()
            self._show_help()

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
                self._change(key, partial(forms.follow_choice, self._editing.draft, key))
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
        if event.widget is self.focused:
            self._form.rest_on(None)
            self._show_help()
            if self._problem:
                self._show_problems()

    def _show_help(self) -> None:
        if row := self._form.row_of(self.focused):
            self._help.say(help_for(row, self._editing.draft))
        elif fold := self._form.fold_of(self.focused):
            self._help.say(f"Enter unfolds: {fold.labels}.")

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if fold := self._form.fold_of(event.input):
            rows = fold.folded
            await self._form.go_to(rows[0])
            self._form.unfold(rows)
        elif (row := self._form.row_of(event.input)) and row.field.choices:
            self._choose(row)
        else:
            await self.action_step(1)

    @flow
    async def _choose(self, row: FieldRow) -> None:
        answer = await ask_for_value(self, row.field, row.input.value)
        if answer is not None and row in self._form.rows:
            row.input.value = answer
            await self._commit(row)

    async def action_step(self, steps: int) -> None:
        await self._commit(self._form.row_of(self.focused))
        here, stops = self._here(), self._form.stops
        if here in stops:
            await self._form.go_to(stops[(stops.index(here) + steps) % len(stops)])
        elif stops:
            await self._form.go_to(stops[0])

    def _here(self) -> Stop | None:
        return self._form.row_of(self.focused) or self._form.fold_of(self.focused) or self._form.resting

    @flow
    async def action_find(self) -> None:
        await self._commit(self._form.row_of(self.focused))
        if found := await ask_which_field(self, self._editing):
            section, key = found
            self._form.unfolded.add(key)
            await self._show_section(section, key)

    async def action_leave_field(self) -> None:
        await self._commit(self._form.row_of(self.focused))
        self._form.rest_on(self._here())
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
            await self._show_section(self._problem_section())
            if row := self._problem_row():
                await self._form.go_to(row)

    def action_turn_preview(self) -> None:
        self._preview.turn_page()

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

    @flow
    async def action_add(self) -> None:
        await self._finish_typing()
        if addition := await ask_what_to_add(self, self._editing, self._tabs.current):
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
