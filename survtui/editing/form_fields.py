"""One field of a form: what it shows of a draft, and how typing in it changes the draft."""

import re
from dataclasses import dataclass, field
from typing import Any

from pydantic.fields import FieldInfo

from survtui.core.expressions import parse
from survtui.editing import estimands
from survtui.editing.declarations import CHOOSING_KEYS
from survtui.editing.draft import Draft
from survtui.editing.field_text import Kind, entry_text, levels_text, parse_word, text_of, value_of
from survtui.editing.toml_text import DECIMAL_COMMA, parse_value, split_commas, split_levels
from survtui.errors import InputError
from survtui.study.factors import UNVARIED, Key, is_auto
from survtui.study.numbers import takes_expression
from survtui.study.schema import AUTO, SCENARIO_TABLES
from survtui.study.settings import is_list, problem_with


@dataclass(frozen=True)
class FormField:
    """`info` is the setting's declaration, if it has one."""

    key: Key
    label: str
    help: str
    kind: Kind
    choices: dict[str, str] = field(default_factory=dict)  # each with its own line of help
    default: str = ""
    info: FieldInfo | None = None
    is_rare: bool = False
    vocabulary: tuple[str, ...] = ()  # the names that an expression in it may use

    @property
    def name(self) -> str:
        """Its key in its table."""
        return self.key[-1]

    @property
    def dotted(self) -> str:
        return ".".join(self.key)

    @property
    def can_vary(self) -> bool:
        """Several values typed here make a factor."""
        return self.kind in ("text", "value") and self.key[0] in SCENARIO_TABLES and self.dotted not in UNVARIED

    @property
    def takes_several(self) -> bool:
        """More than one of its choices may be ticked."""
        return self.kind in ("words", "pairs")

    @property
    def shapes_form(self) -> bool:
        """The form is made again when this one changes."""
        if self.key in (("solve", "setting"), ("data", "file")):
            return True
        return self.kind == "name" or self.key[-1] == CHOOSING_KEYS.get(self.key[0])

    def varied_by(self, draft: Draft) -> str | None:
        """The factor that sets this field, if that cannot be edited here."""
        if self.key[0] not in SCENARIO_TABLES or self.kind == "name":
            return None
        if labelled := draft.labelled_factor_of(self.key):
            return labelled
        if self.dotted in draft.factors() and not self.can_vary:
            return self.dotted
        return None

    def is_solved_for(self, draft: Draft) -> bool:
        return draft.get(("solve", "setting")) == self.dotted

    def factor_name(self, draft: Draft) -> str:
        """Of the factor that several values typed here make."""
        return self.dotted

    def read(self, draft: Draft) -> str:
        """The text that the field shows."""
        if self.kind == "name":
            return self.key[-1]
        if self.kind == "factor":
            return levels_text(draft.factors().get(self.key[1]))
        if self.can_vary and self.dotted in draft.factors():
            return levels_text(draft.factors()[self.dotted], as_words=self.kind == "text")
        value = draft.get(self.key)
        if self.can_vary and isinstance(value, str) and len(split_commas(value)) > 1:
            return entry_text(value)  # quoted, or it would read back as levels
        return text_of(value, self.kind)

    def write(self, draft: Draft, text: str) -> None:
        """Raises InputError if the text has no meaning at all. A value that is merely wrong is written."""
        if self.kind == "name":
            _rename(draft, self.key, text.strip())
        elif self.kind == "factor":
            draft.put_factor(self.key[1], value_of(text, self.kind) or None)
        elif self.can_vary:
            self._write_value_or_levels(draft, text.strip())
        else:
            draft.put(self.key, value_of(text, self.kind))

    def _write_value_or_levels(self, draft: Draft, text: str) -> None:
        read = parse_word if self.kind == "text" else parse_value
        if len(split_commas(f"{text} x")) > 1:  # so that a last comma counts, unless it is inside brackets
            if re.fullmatch(r"-?0,\d+", text):
                raise InputError(DECIMAL_COMMA)
            draft.put_factor(self.dotted, [read(part) for part in split_levels(text)])
            return
        if self.dotted in draft.factors():
            draft.put_factor(self.dotted, None)
        if text:
            draft.put(self.key, read(text))
        else:
            draft.put(self.key, None)

    def problem(self, draft: Draft) -> str | None:
        """What is wrong with the field's value, or with the first of its levels that is wrong."""
        if self.info is None:
            return None
        values: Any = draft.factors().get(self.dotted)
        if not (self.can_vary and isinstance(values, list)):
            values = [draft.get(self.key)]
        for value in values:
            if value is not None and (problem := self._problem_with(self.info, value)):
                return problem
        return None

    def _problem_with(self, info: FieldInfo, value: Any) -> str | None:
        entries = [value]
        if isinstance(value, list) and is_list(info):
            entries = value
        expressions = [entry for entry in entries if takes_expression(info, entry)]
        if not expressions or self.key[0] not in SCENARIO_TABLES:
            return problem_with(info, value)
        try:
            for expression in expressions:
                parse(expression)  # its names and its value are checked with the whole study
        except InputError as error:
            return str(error)
        return None


class EstimandField(FormField):
    """A setting of an estimand. One that is written short stays so, until it is given more than a true value."""

    def _short_form(self, draft: Draft) -> FormField | None:
        """The field for the whole entry, while that is this field's value."""
        estimand = self.key[:-1]
        if self.key[-1] != "true" or isinstance(draft.get(estimand), dict) or self.dotted in draft.factors():
            return None
        return FormField(estimand, self.label, self.help, self.kind)

    def varied_by(self, draft: Draft) -> str | None:
        return draft.labelled_factor_of(self.key[:-1]) or super().varied_by(draft)

    def factor_name(self, draft: Draft) -> str:
        return (self._short_form(draft) or self).dotted

    def read(self, draft: Draft) -> str:
        if short := self._short_form(draft):
            return short.read(draft)
        return super().read(draft)

    def write(self, draft: Draft, text: str) -> None:
        if text == self.read(draft):
            return
        if short := self._short_form(draft):
            short.write(draft, text.strip() or AUTO)
            return
        if self.key[-1] == "true" and is_auto(text):
            text = ""
        if text.strip():
            estimands.make_room_for(draft, self.key)
        super().write(draft, text)


@dataclass(frozen=True)
class ParameterField(FormField):
    """Clearing it removes its line, and typing again brings the line's comment back."""

    comment: str = ""

    def write(self, draft: Draft, text: str) -> None:
        was_removed = draft.get(self.key) is None
        super().write(draft, text)
        if self.comment and was_removed and draft.get(self.key) is not None:
            draft.put_comment(self.key, self.comment)


class PropensityField(FormField):
    """A key of a method's `propensity` table, which goes when it is empty."""

    def write(self, draft: Draft, text: str) -> None:
        super().write(draft, text)
        if draft.get(self.key[:-1]) == {}:
            draft.put(self.key[:-1], None)


def _rename(draft: Draft, key: Key, name: str) -> None:
    if name == key[-1]:
        return
    if not name:
        raise InputError("cannot be empty")
    if draft.get((*key[:-1], name)) is not None:
        raise InputError(f'"{name}" is already taken')
    if estimands.is_estimand(key):
        estimands.rename_estimand(draft, key, name)
    else:
        draft.rename(key, name)
