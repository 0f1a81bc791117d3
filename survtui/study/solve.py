"""The `solve` table: the setting to search for, and the target that a stat is to reach."""

from typing import TYPE_CHECKING, Any

from survtui.core.readings import SOLUTION_HEADINGS
from survtui.errors import StudyError
from survtui.study.factors import ESTIMANDS, Factor, Key, split_key
from survtui.study.frozen import frozen
from survtui.study.numbers import number_type_of
from survtui.study.outside import OutsideMethod, parameters_of
from survtui.study.schema import SCENARIO_TABLES, Data, EstimandTable
from survtui.study.settings import REQUIRED, Table, setting, validate
from survtui.text import unknown

if TYPE_CHECKING:
    from survtui.study.scenario import Scenario

_declare = setting  # the table has a key of that name


class Solve(Table):
    setting: str = _declare(
        REQUIRED,
        "The numeric setting to search for, such as trial.events or parameters.hr.",
        label="Solve for",
        blank="nothing",
    )
    between: list[float] = _declare(
        REQUIRED, "Its lowest and its highest value, as in 100, 500.", label="Search between"
    )
    method: str = _declare(REQUIRED, "The label of the method whose stat is to reach the target.", label="Method")
    stat: str = _declare(REQUIRED, "A stat of summary.csv, such as power or calibration_slope.", label="Measure")
    term: str | None = _declare(None, "The estimand or term, where the method has several.", label="Estimand")
    target: float = _declare(REQUIRED, "The value that the stat is to reach.", label="Target")

    @property
    def key(self) -> Key:
        return split_key(self.setting)

    @property
    def ends(self) -> list[float]:
        """`between`, with whole numbers as integers."""
        return [int(end) if end.is_integer() and abs(end) < 1e15 else end for end in self.between]

    def check(self) -> None:
        if len(self.between) != 2 or self.between[0] >= self.between[1]:
            raise StudyError("between", "must be a low and a higher value, as in [100, 500]")
        if self.key[0] not in SCENARIO_TABLES:
            raise StudyError("setting", f'is written "table.key": {unknown("table", self.key[0], SCENARIO_TABLES)}')
        if len(self.key) < (3 if self.key[0] in ("covariates", "competing", "methods") else 2):
            raise StudyError("setting", f"{self.setting} is a table. Name a key in it")


def read_solve(table: object, factors: tuple[Factor, ...]) -> Solve:
    solve = validate(Solve, table, "solve")
    for factor in factors:
        if solve.key in factor.varied_keys():
            raise StudyError("solve.setting", f"{solve.setting} is also set by the factor {factor.name}")
        if factor.column in SOLUTION_HEADINGS:
            raise StudyError(f"vary.{factor.name}", "is the name of a column of solutions.csv. Choose another")
    return solve


def is_written(solve: Solve, tables: dict[str, Any]) -> bool:
    """Whether a scenario's tables give the setting a value. They must have whatever it belongs to."""
    *owner, name = solve.key
    table: Any = tables
    for depth, part in enumerate(owner):
        if depth and part not in table:
            raise StudyError("solve.setting", unknown(f"entry of {'.'.join(owner[:depth])}", part, table))
        table = table.get(part, {})
        if not isinstance(table, dict):
            return False
    if owner == ["parameters"] and name not in frozen({key: tables.get(key) for key in SCENARIO_TABLES}).words:
        raise StudyError("solve.setting", f"no expression uses {solve.setting}")
    return name in table


def is_whole(solve: Solve, scenario: "Scenario") -> bool:
    """Whether the setting takes whole numbers only. One that takes no number is refused."""
    kind = _number_type(solve, scenario)
    if kind is None:
        raise StudyError("solve.setting", f"{solve.setting} is not a setting that takes one number")
    if kind is int and not all(end.is_integer() for end in solve.between):
        raise StudyError("solve.between", f"must be whole numbers, as {solve.setting} is")
    return kind is int


def _number_type(solve: Solve, scenario: "Scenario") -> type | None:
    key = solve.key
    if key[0] == "parameters" or key[:-1] == ESTIMANDS:
        return float
    if key == ("data", "test") and solve.between[0] >= 1:
        return int
    if key[0] == "methods" and len(key) == 3:
        settings = next(method.settings for method in scenario.methods if method.label == key[1])
        if isinstance(settings, OutsideMethod) and key[2] not in OutsideMethod.model_fields:
            return _type_by_default(parameters_of(settings.model).get(key[2], ""), solve)
    field = _schema_of(key, scenario).model_fields.get(key[-1])
    if field and field.annotation is Any:  # a plugin's setting may have nothing but a default
        return _type_by_default(field.default, solve)
    return number_type_of(field) if field else None


def _type_by_default(default: object, solve: Solve) -> type | None:
    if default is None:
        return int if all(end.is_integer() for end in solve.between) else float
    return type(default) if type(default) in (int, float) else None


def _schema_of(key: Key, scenario: "Scenario") -> type[Table]:
    tables: dict[Key, Table | None] = {
        ("censoring",): scenario.censoring,
        ("trial",): scenario.trial,
        ("evaluate",): scenario.evaluate,
        **{split_key(cause.key): cause.settings for cause in scenario.simulated_causes},
        **{("covariates", block.key): block.settings for block in scenario.blocks},
        **{("methods", method.label): method.settings for method in scenario.methods},
    }
    if key[0] == "data":
        return Data
    if key[:2] == ESTIMANDS:
        return EstimandTable
    table = tables.get(key[:-1])
    return Table if table is None else type(table)
