"""Read a study and expand it into scenarios."""

import itertools
import json
import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from survtui import limits
from survtui.errors import InputError, StudyError
from survtui.study.factors import Factor, Key, read_factors, with_changes
from survtui.study.frozen import frozen
from survtui.study.resolve import Resolver
from survtui.study.scenario import Scenario
from survtui.study.schema import FORMAT, SCENARIO_TABLES, TABLES, Data, Header, Published
from survtui.study.settings import validate
from survtui.study.solve import Solve, is_whole, is_written, read_solve
from survtui.study.source import DataSource
from survtui.study.toml_reading import parse_toml
from survtui.text import unknown

# A run's identity names these tables even where they are empty. Any other is named only if the study has it.
_ALWAYS_NAMED = ("parameters", "data", "covariates", "time", "censoring", "methods", "evaluate")


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    description: str
    seed: int
    replicates: int
    factors: tuple[Factor, ...] = field(repr=False)
    scenarios: tuple[Scenario, ...] = field(repr=False)
    solve: Solve | None = field(repr=False)
    published: Published | None = field(repr=False)
    text: str = field(repr=False)
    origin: str = field(repr=False)  # how messages name the study
    folder: Path = field(repr=False)  # what its paths are relative to
    source: DataSource | None = field(repr=False)

    def identity(self) -> str:
        """Equal for two studies that give the same numbers, replicate by replicate."""
        tables = tomllib.loads(self.text, parse_float=lambda text: _plain_number(float(text)))
        design = {name: tables.get(name, {}) for name in SCENARIO_TABLES if name in tables or name in _ALWAYS_NAMED}
        design["data"] = {**design["data"], "file": self.source and self.source.digest}
        if self.solve:
            design["solve"] = self.solve.model_dump()
        order = [list(design["covariates"]), list(design["methods"])]
        if "competing" in design:
            order.append(list(design["competing"]))
        factors = [(f.column, f.levels, [sorted(change.items()) for change in f.changes]) for f in self.factors]
        return json.dumps([self.seed, design, order, factors], sort_keys=True, default=str)

    @contextmanager
    def blaming(self, scenario: Scenario, value: float | None = None) -> Iterator[None]:
        """A StudyError raised inside gets the study and the scenario named, and any value that the search gave it."""
        try:
            yield
        except StudyError as error:
            levels = ", ".join(f"{factor.name} = {level}" for factor, level in zip(self.factors, scenario.levels))
            where = f" (scenario {scenario.number}: {levels})" if levels else ""
            if self.solve and value is not None:
                problem = f"at {self.solve.setting} = {value}{where}: {error}"
                raise StudyError("solve.between", problem, self.origin) from None
            raise StudyError(error.key, error.problem + where, self.origin) from None

    def scenario(self, number: int) -> Scenario:
        if not 1 <= number <= len(self.scenarios):
            raise InputError(f"there is no scenario {number}: the study has 1 to {len(self.scenarios)}")
        return self.scenarios[number - 1]

    def scenario_at(self, number: int, value: float | None) -> Scenario:
        """With this value for the setting that is solved for, or else as it is written."""
        written = self.scenario(number)
        if self.solve is None or value is None:
            return written
        changes = _changes_at(self.factors, written.levels)
        changes[self.solve.key] = int(value) if is_whole(self.solve, written) else float(value)
        with self.blaming(written, value):
            return Resolver(self.source).scenario(with_changes(self._tables, changes), number, written.levels)

    @cached_property
    def _tables(self) -> dict[str, Any]:
        return frozen(tomllib.loads(self.text))


def _changes_at(factors: tuple[Factor, ...], levels: tuple[str | float, ...]) -> dict[Key, Any]:
    changes: dict[Key, Any] = {}
    for factor, level in zip(factors, levels):
        changes |= factor.changes_at[level]
    return changes


def _plain_number(value: float) -> float:
    return int(value) if value.is_integer() else value


def data_file_of(tables: dict[str, Any]) -> Any:
    data = tables.get("data")
    return data.get("file") if isinstance(data, dict) else None


def parse_study(
    text: str, *, name: str = "study", origin: str = "", folder: Path = Path(), source: DataSource | None = None
) -> Study:
    """`source` stands in for the study's data file, when that is already in memory."""
    tables = parse_toml(text, origin)
    try:
        if isinstance(tables.get("format"), int) and tables["format"] > FORMAT:
            raise StudyError("format", f"{tables['format']} is newer than this survtui reads ({FORMAT}). Upgrade")
        for key in tables:
            if key not in TABLES and key not in Header.model_fields:
                raise StudyError(key, unknown("key", key, [*Header.model_fields, *TABLES]))
        header = validate(Header, {key: value for key, value in tables.items() if key not in TABLES}, "")
        factors = read_factors(tables.get("vary", {}), text)
        if data_file_of(tables) is not None and source is None:
            file = validate(Data, {"file": data_file_of(tables)}, "data").file
            source = DataSource.open(str(file), folder)
        solve = read_solve(tables["solve"], factors) if "solve" in tables else None
        scenarios = _scenarios(frozen(tables), factors, source, solve)
        published = validate(Published, tables["published"], "published") if "published" in tables else None
    except StudyError as error:
        raise StudyError(error.key, error.problem, origin) from None
    return Study(
        name,
        header.title,
        header.description,
        header.seed,
        header.replicates,
        factors,
        scenarios,
        solve,
        published,
        text,
        origin,
        folder,
        source,
    )


def _scenarios(
    tables: dict[str, Any], factors: tuple[Factor, ...], source: DataSource | None, solve: Solve | None
) -> tuple[Scenario, ...]:
    resolver = Resolver(source)
    scenarios: list[Scenario] = []
    total = math.prod(len(factor.levels) for factor in factors)
    for number, levels in enumerate(itertools.product(*(factor.levels for factor in factors)), 1):
        try:
            given = with_changes(tables, _changes_at(factors, levels))
            if solve:
                scenarios.append(_solvable_scenario(resolver, given, number, levels, solve))
            else:
                scenarios.append(resolver.scenario(given, number, levels))
        except StudyError as error:
            blamed = [
                f"{factor.name} = {level}"
                for factor, level in zip(factors, levels)
                if any(".".join(key) == error.key for key in factor.varied_keys())
            ]
            raise StudyError(error.key, error.problem + (f" (vary: {blamed[0]})" if blamed else "")) from None
        width = len(scenarios[-1].variables)
        if total * width > limits.SCENARIO_COVARIATES:
            raise StudyError(
                "vary", f"{total:,} scenarios x {width:,} covariates pass the limit of {limits.SCENARIO_COVARIATES:,}"
            )
    return tuple(scenarios)


def _solvable_scenario(
    resolver: Resolver, given: dict[str, Any], number: int, levels: tuple[str | float, ...], solve: Solve
) -> Scenario:
    """A setting that is not written stands at the top of its range, until the search gives it a value."""
    high, is_given = solve.ends[1], is_written(solve, given)
    try:
        scenario = resolver.scenario(given if is_given else with_changes(given, {solve.key: high}), number, levels)
    except StudyError as error:
        if is_given or error.key != solve.setting:
            raise
        raise StudyError("solve.setting", f"{solve.setting} cannot be {high}: {error.problem}") from None
    if scenario.time is None:
        raise StudyError("solve", "needs a time table: resamples of one file are not independent, as a search needs")
    if scenario.evaluate.precision:
        raise StudyError("evaluate.precision", "cannot go with solve, whose precision is set by replicates")
    is_whole(solve, scenario)  # for its refusal of a setting that takes no number
    return scenario
