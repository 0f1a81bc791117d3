"""The fields of one section of a study."""

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import AwaitMount

from survtui.editing.draft import Draft
from survtui.editing.form_fields import FormField, PropensityField
from survtui.editing.forms import Group
from survtui.editing.outline import Outline
from survtui.editing.relevance import place_of
from survtui.study.factors import Key
from survtui.tui.dialogs import LineInput
from survtui.tui.widgets.expression_input import ExpressionInput
from survtui.tui.widgets.tabs import Plain

_LABEL_WIDTHS = (12, 27)
_SIGN_WIDTH = 2
_ROOMY_WIDTH = 56  # from which the groups share one width of label


class FieldRow(Vertical):
    def __init__(self, field: FormField, draft: Draft) -> None:
        super().__init__()
        self.field, self.written, self.typing_problem = field, field.read(draft), ""
        self.needs_rebuild = self.is_at_fault = False
        factor = field.varied_by(draft)
        self.input = ExpressionInput(self.written, f"set by {factor}" if factor else field.default, field.vocabulary)
        self._label = Plain(field.label, classes="label")
        self._sign = Plain(classes="sign")
        self._error = Plain(classes="error")
        self._label_width = 0
        self.show_state(draft, "")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._label, self.input, self._sign)
        yield self._error

    def fit(self, label_width: int, width: int) -> None:
        """A value that does not fit beside its label goes under it."""
        if label_width != self._label_width:
            self._label.styles.width = self._label_width = label_width
        is_long = cell_len(self.input.value) >= width - label_width - _SIGN_WIDTH
        if is_long != self.has_class("stacked"):
            self.set_class(is_long, "stacked")
            self.input.scroll_home(animate=False)

    def read_again(self, draft: Draft) -> None:
        """Show what an edit of another field has done to this one."""
        self.written = self.input.value = self.field.read(draft)
        self.show_state(draft, "")

    def show_state(self, draft: Draft, problem: str) -> None:
        levels = draft.factors().get(self.field.factor_name(draft))
        if isinstance(levels, list):
            self._sign.say(f"×{len(levels)}")
        elif self.field.is_solved_for(draft):
            self._sign.say("?")
        elif self.field.choices:
            self._sign.say("▾")
        else:
            self._sign.say("")
        problem = self.typing_problem or self.field.problem(draft) or problem
        self._error.say(f"✗ {problem}")
        self._error.display = self.is_at_fault = bool(problem)


class FoldRow(Horizontal):
    """Stands for the rare fields of a group. It takes the keys as a field does, so that a stray digit does nothing."""

    def __init__(self, rows: list[FieldRow]) -> None:
        super().__init__()
        self.rows = rows
        self.folded: list[FieldRow] = []
        self.input = LineInput()
        self.input.restrict = "^$"

    def compose(self) -> ComposeResult:
        yield self.input

    @property
    def labels(self) -> str:
        return ", ".join(row.field.label for row in self.folded)

    def hold(self, folded: list[FieldRow], width: int) -> None:
        self.folded, self.display = folded, bool(folded)
        line = f"▸ More: {self.labels}"
        if len(line) >= width > 1:
            line = line[: width - 2] + "…"
        self.input.placeholder = line


Stop = FieldRow | FoldRow


def _label_width(rows: list[FieldRow]) -> int:
    least, most = _LABEL_WIDTHS
    return min(most, max([least, *(cell_len(row.field.label) + 2 for row in rows if row.display)]))


class Form(VerticalScroll, can_focus=False, inherit_bindings=False):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[FieldRow] = []
        self.resting: Stop | None = None  # where the cursor is while no field takes keys
        self.unfolded: set[Key] = set()  # the rare fields that have been asked for
        self._folds: list[FoldRow] = []
        self._titles: dict[FoldRow, Plain] = {}
        self._draft = Draft("")
        self._wanted: Stop | None = None  # it gets the focus as soon as it is mounted
        self._arriving: list[AwaitMount] = []

    @property
    def stops(self) -> list[Stop]:
        """Where Up and Down go."""
        return [child for child in self.children if isinstance(child, Stop) and child.display]

    async def fill(self, groups: list[Group], draft: Draft, hint: str) -> None:
        folds, titles, parts = [], {}, list[Plain | Stop]()
        for group in groups:
            fold = FoldRow([FieldRow(field, draft) for field in group.fields])
            if group.title:
                titles[fold] = Plain(group.title, classes="group")
                parts.append(titles[fold])
            parts.append(fold)
            folds.append(fold)
        with self.app.batch_update():
            self.rows, self._folds, self.resting = [], [], None
            await self.remove_children()
            await self.mount_all([*parts, Plain(hint, classes="muted hint")])
            self.rows = [row for fold in folds for row in fold.rows]
            self._folds, self._titles, self._draft = folds, titles, draft
            self.show_what_applies()
            await self._all_arrived()

    def on_resize(self) -> None:
        self.show_what_applies()

    def show_what_applies(self) -> None:
        outline, width = Outline(self._draft), self.size.width - 1
        for fold in self._folds:
            folded = []
            for row in fold.rows:
                place = place_of(row.field, outline)
                is_asked_for = place == "folded" and row.field.key in self.unfolded
                is_in_use = row.is_at_fault or row in (self.resting, self._wanted) or row.input is self.screen.focused
                row.display = place == "shown" or is_asked_for or is_in_use
                if place == "folded" and not row.display:
                    folded.append(row)
            self._mount_those_shown(fold)
            fold.hold(folded, width)
            if fold in self._titles:
                self._titles[fold].display = fold.display or any(row.display for row in fold.rows)
        for fold in self._folds:
            label_width = _label_width(self.rows if width >= _ROOMY_WIDTH else fold.rows)
            for row in fold.rows:
                if row.display:
                    row.fit(label_width, width)

    def _mount_those_shown(self, fold: FoldRow) -> None:
        """Most rows are never shown, and mounting is most of what a form costs."""
        following: Stop = fold
        for row in reversed(fold.rows):
            if row.display and row.parent is None:
                self._arriving.append(self.mount(row, before=following))
            if row.parent is not None:
                following = row

    async def _all_arrived(self) -> None:
        while self._arriving:
            await self._arriving.pop()

    def unfold(self, rows: list[FieldRow]) -> None:
        self.unfolded.update(row.field.key for row in rows)
        self.show_what_applies()

    async def go_to(self, stop: Stop) -> None:
        self._wanted = stop
        self.show_what_applies()
        await self._all_arrived()
        self._wanted = None
        self.screen.set_focus(stop.input, scroll_visible=False)
        self.show_what_applies()
        self.call_after_refresh(self._bring_into_view, stop)  # a row that was hidden has no place before that

    def _bring_into_view(self, stop: Stop) -> None:
        stops = self.stops
        if stop in stops[:1]:
            self.scroll_home(animate=False)
        elif stop in stops[-1:]:
            self.scroll_end(animate=False)
        elif stop in stops:
            self.scroll_to_region(stop.virtual_region.grow((2, 0, 2, 0)), animate=False)

    def rest_on(self, stop: Stop | None) -> None:
        if self.resting:
            self.resting.remove_class("resting")
        self.resting = stop
        if stop:
            stop.add_class("resting")

    def row_of(self, widget: object) -> FieldRow | None:
        return next((row for row in self.rows if row.input is widget), None)

    def fold_of(self, widget: object) -> FoldRow | None:
        return next((fold for fold in self._folds if fold.input is widget), None)

    def row_for(self, *dotted: str) -> FieldRow | None:
        """The field of one of these keys. A fault in a propensity table goes to its first field."""
        own = [row for row in self.rows if row.field.dotted in dotted]
        inner = [row for row in self.rows if isinstance(row.field, PropensityField)]
        own += [row for row in inner if ".".join(row.field.key[:-1]) in dotted]
        return next(iter(own), None)
