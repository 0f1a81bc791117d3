"""The fields of one section of a study."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll

from survtui.editing.draft import Draft
from survtui.editing.form_fields import FormField
from survtui.editing.forms import Group
from survtui.tui.dialogs import LineInput
from survtui.tui.widgets.tabs import Plain


class FieldRow(Vertical):
    def __init__(self, field: FormField, draft: Draft, label_width: int) -> None:
        super().__init__()
        self.field, self.written, self.typing_problem = field, field.read(draft), ""
        self.needs_rebuild = False
        factor = field.varied_by(draft)
        self.input = LineInput(self.written, f"set by {factor}" if factor else field.default)
        self._label = Plain(field.label, classes="label")
        self._sign = Plain(classes="sign")
        self._error = Plain(classes="error")
        self._label.styles.width = label_width
        self.show_state(draft, "")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._label, self.input, self._sign)
        yield self._error

    def read_again(self, draft: Draft) -> None:
        """Show what an edit of another field has done to this one."""
        self.written = self.input.value = self.field.read(draft)
        self.show_state(draft, "")

    def show_state(self, draft: Draft, problem: str) -> None:
        levels = draft.factors().get(self.field.factor_name(draft))
        if isinstance(levels, list):
            self._sign.say(f"×{len(levels)}")
        elif self.field.choices:
            self._sign.say("▾")
        else:
            self._sign.say("")
        problem = self.typing_problem or self.field.problem(draft) or problem
        self._error.say(f"✗ {problem}")
        self._error.display = bool(problem)


class Form(VerticalScroll, can_focus=False, inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[FieldRow] = []
        self.resting: FieldRow | None = None  # where the cursor is while no field takes keys

    async def fill(self, groups: list[Group], draft: Draft, hint: str) -> None:
        label_width = min(20, max([10, *(len(field.label) + 2 for group in groups for field in group.fields)]))
        rows, parts = [], list[Plain | FieldRow]()
        for group in groups:
            own = [FieldRow(field, draft, label_width) for field in group.fields]
            if group.title:
                parts.append(Plain(group.title, classes="group"))
            parts += own
            rows += own
        with self.app.batch_update():
            self.rows, self.resting = [], None
            await self.remove_children()
            await self.mount_all([*parts, Plain(hint, classes="muted hint")])
            self.rows = rows

    def rest_on(self, row: FieldRow | None) -> None:
        if self.resting:
            self.resting.remove_class("resting")
        self.resting = row
        if row:
            row.add_class("resting")

    def row_of(self, widget: object) -> FieldRow | None:
        return next((row for row in self.rows if row.input is widget), None)
