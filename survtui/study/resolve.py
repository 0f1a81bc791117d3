"""Turn one scenario's tables into checked settings."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from survtui import limits
from survtui.core.expressions import Node, parse
from survtui.errors import StudyError, at_key
from survtui.study import plugins
from survtui.study.binding import bind
from survtui.study.catalog import METRICS
from survtui.study.consistency import check_kind_of_study, check_size, check_together
from survtui.study.frozen import FrozenTable, frozen, used_parameters
from survtui.study.method_columns import method_columns
from survtui.study.numbers import read_table
from survtui.study.resolve_causes import read_competing, read_main_cause
from survtui.study.resolve_covariates import CovariateSet, check_usable, read_covariates, read_parameters
from survtui.study.resolve_estimands import read_estimand
from survtui.study.resolve_methods import read_method
from survtui.study.scenario import ResolvedMethod, Scenario, WantedTruth
from survtui.study.schema import SCENARIO_TABLES, Censoring, Data, Evaluate
from survtui.study.source import DataSource
from survtui.study.trial import Trial
from survtui.text import unknown

if TYPE_CHECKING:
    from survtui.files.cohort import Cohort

_Result = TypeVar("_Result")
_DEFAULT_TEST = 0.25


class Resolver:
    """Scenarios share most of their tables, so each distinct one is checked once."""

    def __init__(self, source: DataSource | None) -> None:
        self._source = source
        self._known: dict[Hashable, Any] = {}

    def scenario(self, given: dict[str, Any], number: int, levels: tuple[str | float, ...]) -> Scenario:
        tables = {name: _table(given, name) for name in SCENARIO_TABLES}
        parameters = read_parameters(tables["parameters"])

        def read(reader: Callable[..., _Result], table: FrozenTable, *context: Hashable) -> _Result:
            key = (reader, table, used_parameters(table, parameters), context)
            if key not in self._known:
                self._known[key] = reader(table, parameters, *context)
            return self._known[key]

        data = read(_data, tables["data"])
        simulated = "time" in given or self._source is None
        cohort = None
        if self._source:
            of_methods = method_columns(tables["methods"], [*parameters, *tables["covariates"]])
            cohort = self._source.cohort(data, outcomes=not simulated, of_methods=of_methods)
        check_kind_of_study(tables, data, simulated)
        covariates = read(_covariates, tables["covariates"], cohort)
        for name in parameters:
            if name in covariates.variables:
                raise StudyError(f"parameters.{name}", "is also the name of a covariate")

        time = None
        risk = parse("0")
        entry = None
        if simulated:
            _, time, risk = read(read_main_cause, tables["time"], covariates)
            entry = _entry(data, parameters, covariates)
        censoring, censoring_risk = read(_censoring, tables["censoring"], covariates)
        trial = read(_trial, tables["trial"]) if "trial" in given else None
        evaluate = read(_evaluate, tables["evaluate"])
        truths = read(_estimands, frozen(evaluate.estimate))
        if not 1 <= len(tables["methods"]) <= limits.METHODS:
            raise StudyError("methods", f'give 1 to {limits.METHODS} methods, such as cox = {{ model = "cox" }}')
        methods = tuple(
            read(_method, FrozenTable({label: entry}), covariates, truths) for label, entry in tables["methods"].items()
        )
        rows = data.n or (len(cohort.data) if cohort else 0)
        test_rows, further_rows = _test_rows(data, evaluate, rows, simulated)
        check_size(rows + further_rows, max(len(covariates.variables), *(method.width for method in methods)))

        scenario = Scenario(
            number=number,
            levels=levels,
            parameters=parameters,
            rows=rows,
            test_rows=test_rows,
            further_rows=further_rows,
            folds=data.folds,
            cohort=cohort,
            data_digest=self._source.digest if self._source else "",
            blocks=covariates.blocks,
            variables=covariates.variables,
            time=time,
            risk=risk,
            competing=read(read_competing, tables["competing"], covariates),
            entry=entry,
            entry_text=str(data.entry or 0),
            censoring=censoring,
            censoring_risk=censoring_risk,
            trial=trial,
            methods=methods,
            evaluate=evaluate,
            estimands=truths,
        )
        check_together(scenario)
        return scenario


def _table(tables: dict[str, Any], name: str) -> FrozenTable:
    table = tables.get(name, {})
    if not isinstance(table, dict):
        raise StudyError(name, "must be a table")
    return frozen(table)


def _data(table: FrozenTable, parameters: dict[str, float]) -> Data:
    return read_table(Data, table, "data", parameters)


def _covariates(table: FrozenTable, parameters: dict[str, float], cohort: "Cohort | None") -> CovariateSet:
    if cohort is None:
        return read_covariates(table, parameters, {})
    return replace(read_covariates(table, parameters, cohort.variables), hidden=cohort.hidden)


def _entry(data: Data, parameters: dict[str, float], covariates: CovariateSet) -> Node | None:
    if data.entry is None:
        return None
    with at_key("data.entry"):
        entry = bind(str(data.entry), parameters, covariates.variables)
        check_usable(entry, covariates.blocks)
    return entry


def _censoring(table: FrozenTable, parameters: dict[str, float], covariates: CovariateSet) -> tuple[Censoring, Node]:
    censoring = read_table(Censoring, table, "censoring", parameters)
    with at_key("censoring.risk"):
        risk = bind(censoring.risk, parameters, covariates.variables)
        check_usable(risk, covariates.blocks)
    return censoring, risk


def _trial(table: FrozenTable, parameters: dict[str, float]) -> Trial:
    return read_table(Trial, table, "trial", parameters)


def _method(
    entry: FrozenTable, parameters: dict[str, float], covariates: CovariateSet, wanted: tuple[WantedTruth, ...]
) -> ResolvedMethod:
    [(label, table)] = entry.items()
    return read_method(label, table, covariates, parameters, wanted)


def _evaluate(table: FrozenTable, parameters: dict[str, float]) -> Evaluate:
    evaluate = read_table(Evaluate, table, "evaluate", parameters)
    metrics = list(dict.fromkeys(map(_metric_named, evaluate.metrics)))
    pairs = [list(pair) for pair in dict.fromkeys(map(tuple, evaluate.compare))]
    return evaluate.model_copy(update={"metrics": metrics, "compare": pairs})


def _metric_named(name: str) -> str:
    if name not in METRICS:
        plugins.load_installed()
    for spelling in (name, name.lower()):
        if spelling in METRICS:
            return spelling
    raise StudyError("evaluate.metrics", unknown("metric", name, METRICS))


def _estimands(table: FrozenTable, parameters: dict[str, float]) -> tuple[WantedTruth, ...]:
    return tuple(read_estimand(name, entry, parameters) for name, entry in table.items())


def _test_rows(data: Data, evaluate: Evaluate, rows: int, simulated: bool) -> tuple[int, int]:
    """How many of the rows are held out, and how many further rows are drawn."""
    if data.folds:
        if 2 * data.folds > rows:
            raise StudyError("data.folds", f"{rows} rows are too few for {data.folds} folds")
        return rows // data.folds, 0
    scored = [name for name in evaluate.metrics if METRICS[name].needs_test_rows]
    test = data.test
    if test is None:
        test = _DEFAULT_TEST if scored or not simulated else 0
    held_out, further = round(rows * test), 0
    if test >= 1:
        held_out, further = 0, int(test)
    if further and not simulated:
        raise StudyError("data.test", "a file has no further rows to draw, so give a share below 1")
    if scored and held_out + further < 2:
        raise StudyError("data.test", f"{scored[0]} is scored on held-out rows, so hold out at least 2")
    if rows - held_out < 2:
        raise StudyError("data.test", "leaves fewer than 2 rows to train on")
    return held_out, further
