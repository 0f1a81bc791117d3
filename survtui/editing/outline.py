"""What a draft names and holds, over all its scenarios. It need not be valid yet."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from survtui import limits
from survtui.editing.draft import Draft
from survtui.editing.estimands import estimand_names
from survtui.errors import InputError
from survtui.files.choices import Reading
from survtui.study.catalog import MODELS, Model, Output
from survtui.study.factors import Key
from survtui.study.source import DataSource

_CONTINUOUS_LAWS = {"normal", "uniform", "lognormal", "exponential"}


class Outline:
    """Of the draft as it is now. `folder` is what its paths are relative to."""

    def __init__(self, draft: Draft, folder: Path = Path()) -> None:
        self.draft, self._folder = draft, folder
        self._varied: defaultdict[Key, list[Any]] = defaultdict(list)
        for key, value in draft.varied_settings():
            self._varied[key].append(value)

    def values(self, *key: str) -> list[Any]:
        """Those that the table and the factors give a setting."""
        written = self.draft.get(key)
        return [value for value in (written, *self._varied.get(key, ())) if value not in (None, "", [], {})]

    def words(self, *key: str) -> set[str]:
        """Its values, with those in lists, in lower case."""
        lists = (value if isinstance(value, list) else [value] for value in self.values(*key))
        return {str(entry).strip().lower() for entries in lists for entry in entries}

    def has(self, *key: str) -> bool:
        """Whether a setting is given, or anything in a table."""
        return bool(self.values(*key)) or any(varied[: len(key)] == key for varied in self._varied)

    def entries(self, *table: str) -> list[str]:
        """The names in a table, and those that only factors give it."""
        depth = len(table)
        varied = [key[depth] for key in self._varied if len(key) > depth and key[:depth] == table]
        return list(dict.fromkeys([*self.draft.table(table), *varied]))

    @property
    def is_simulated(self) -> bool:
        """Otherwise the outcomes are a file's own."""
        return self.has("time") or not self.has("data", "file")

    @cached_property
    def estimands(self) -> list[str]:
        return list(estimand_names(self.draft))

    @cached_property
    def has_tests(self) -> bool:
        models = [model for label in self.entries("methods") for model in self.models_of(label)]
        return bool(self.estimands) or any(Output.TEST in model.outputs for model in models)

    def models_of(self, label: str) -> list[Model]:
        """Those that are in the catalog."""
        return [MODELS[name] for name in self.words("methods", label, "model") if name in MODELS]

    def causes(self) -> list[str]:
        return self.entries("competing") or sorted(self.words("data", "competing"))

    @cached_property
    def file_columns(self) -> tuple[str, ...]:
        file, sheet = self.draft.get(("data", "file")), self.draft.get(("data", "sheet"))
        if not isinstance(file, str):
            return ()
        try:
            return _columns_of(file, self._folder, str(sheet or ""))
        except InputError:  # checking the study says what is wrong with the file
            return ()

    def covariates(self, above: str | None = None, with_levels: bool = False) -> list[str]:
        """Perhaps only those that come before one, or that may have a few values."""
        outcomes = [self.draft.get(("data", key)) for key in ("time", "event")]
        names = [column for column in self.file_columns if column not in outcomes]
        for block in self.entries("covariates"):
            if block == above:
                break
            if not (with_levels and self.words("covariates", block, "law") & _CONTINUOUS_LAWS):
                names += self._members(block)
        return names

    def _members(self, block: str) -> Iterable[str]:
        counts = [count for count in self.values("covariates", block, "count") if isinstance(count, int)]
        if not counts:
            return [block]
        return (f"{block}{number}" for number in range(1, min(max(counts), limits.COVARIATES) + 1))


@lru_cache(maxsize=4)
def _columns_of(file: str, folder: Path, sheet: str) -> tuple[str, ...]:
    from survtui.files.reading import read_table  # pandas is slow to import, and most studies have no file

    source = DataSource.open(file, folder)
    return tuple(map(str, read_table(source.content, source.name, Reading(sheet=sheet or None)).frame.columns))
