"""Turn one scenario's tables into checked settings."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from survtui import limits
from survtui.core.design import Term, Variables
from survtui.core.expressions import IDENTIFIER, Node, parse
from survtui.errors import InputError, StudyError
from survtui.study import plugins
from survtui.study.binding import TIME, bind
from survtui.study.catalog import METRICS, MODELS, Ann, DeepSurv, Method, Model, Output, SparseCox
from survtui.study.consistency import check_kind_of_study, check_size, check_together
from survtui.study.laws import COVARIATE_LAWS, TIME_LAWS, Categorical, Derived, Time
from survtui.study.scenario import CovariateBlock, ResolvedMethod, Scenario
from survtui.study.schema import Censoring, Data, Evaluate
from survtui.study.settings import choose, validate
from survtui.study.source import DataSource
from survtui.text import unknown

_Result = TypeVar("_Result")
_SAMPLE_COLUMNS = ("time", "event", "latent_time", "split")
_DEFAULT_TEST = 0.25


@contextmanager
def _at(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise StudyError(key, error.problem if isinstance(error, StudyError) else str(error)) from None


def model_of(table: object, where: str) -> tuple[str, Model]:
    name = table.get("model") if isinstance(table, dict) else None
    if isinstance(name, str) and "." in name:
        from survtui.study.outside import describe

        with _at(f"{where}.model"):
            return name, describe(name)
    if str(name) not in MODELS:
        plugins.load_installed()
    name = choose(MODELS, table, "model", where)
    return name, MODELS[name]


def _entries(tables: dict[str, Any], name: str) -> dict[str, Any]:
    entries = tables.get(name, {})
    if not isinstance(entries, dict):
        raise StudyError(name, "must be a table")
    return entries


class Resolver:
    """Scenarios share most of their tables, so each distinct one is checked once."""

    def __init__(self, source: DataSource | None) -> None:
        self._source = source
        self._known: dict[tuple[Any, ...], Any] = {}

    def _once(self, work: Callable[[], _Result], *key: Any) -> _Result:
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    def scenario(self, tables: dict[str, Any], number: int, levels: tuple[str | float, ...]) -> Scenario:
        def table(name: str, read: Callable[[Any], _Result]) -> _Result:
            return self._once(lambda: read(tables.get(name, {})), name, repr(tables.get(name)))

        parameters = _parameters(_entries(tables, "parameters"))
        data = table("data", lambda raw: validate(Data, raw, "data"))
        simulated = "time" in tables or self._source is None
        cohort = self._source.cohort(data, outcomes=not simulated) if self._source else None
        check_kind_of_study(tables, data, simulated)

        covariates = _entries(tables, "covariates")
        derived_from = repr(parameters) if "expression" in repr(covariates) else tuple(parameters)
        blocks, variables, plain_terms = self._once(
            lambda: _covariates(covariates, parameters, cohort.variables if cohort else {}),
            "covariates", repr(covariates), derived_from, id(cohort),
        )  # fmt: skip

        def bound(text: str, key: str, timed: bool = False) -> Node:
            with _at(key):
                used = {name: parameters[name] for name in self._once(parse(text).names, text) & set(parameters)}
                return self._once(
                    lambda: bind(text, parameters, _with_time(text, variables, parameters) if timed else variables),
                    text, repr(used), id(variables), timed,
                )  # fmt: skip

        time = table("time", _time) if simulated else None
        risk = bound(time.risk, "time.risk", time.effect == "ph") if time else parse("0")
        censoring = table("censoring", lambda raw: validate(Censoring, raw, "censoring"))
        evaluate = table("evaluate", _evaluate)
        rows = data.n or (len(cohort.row_numbers) if cohort else 0)

        entries = _entries(tables, "methods")
        if not 1 <= len(entries) <= limits.METHODS:
            raise StudyError("methods", f'give 1 to {limits.METHODS} methods, such as cox = {{ model = "cox" }}')

        def method(label: str, raw: Any) -> ResolvedMethod:
            name, model = model_of(raw, f"methods.{label}")
            settings = validate(model.settings, {**raw, "model": name}, f"methods.{label}")
            terms = plain_terms if settings.terms is None else _terms(label, settings, variables, bound)
            return _method(label, model, settings, terms, tuple(evaluate.estimate))

        methods = tuple(
            self._once(
                lambda: method(label, raw),  # noqa: B023 (called at once)
                label, repr(raw), id(variables), tuple(evaluate.estimate), "terms" in repr(raw) and repr(parameters),
            )
            for label, raw in entries.items()
        )  # fmt: skip
        check_size(rows, max(len(variables), *(method.width for method in methods)))
        scenario = Scenario(
            number=number,
            levels=levels,
            parameters=parameters,
            rows=rows,
            test_rows=_test_rows(data, evaluate, rows),
            folds=data.folds,
            cohort=cohort,
            data_digest=self._source.digest if self._source else "",
            blocks=blocks,
            variables=variables,
            time=time,
            risk=risk,
            censoring=censoring,
            censoring_risk=bound(censoring.risk, "censoring.risk"),
            methods=methods,
            evaluate=evaluate,
            true_values={term: _true_value(term, text, parameters) for term, text in evaluate.estimate.items()},
        )
        check_together(scenario)
        return scenario


def _with_time(text: str, variables: Variables, parameters: dict[str, float]) -> Variables:
    if TIME not in parse(text).names():
        return variables
    if TIME in variables or TIME in parameters:
        raise InputError("t means the time here, so rename the covariate or parameter t")
    return {**variables, TIME: None}


def _check_name(name: str, where: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        raise StudyError(where, "a name starts with a letter and holds only letters, digits, _ and .")
    if name == TIME:
        raise StudyError(where, "t is the time in expressions. Choose another name")


def _parameters(table: dict[str, Any]) -> dict[str, float]:
    for name, value in table.items():
        _check_name(name, f"parameters.{name}")
        if type(value) not in (int, float) or not abs(value) < 1e308:
            raise StudyError(f"parameters.{name}", f"must be a finite number, not {value!r}")
    return {name: float(value) for name, value in table.items()}


def _covariates(
    table: dict[str, Any], parameters: dict[str, float], from_file: Variables
) -> tuple[tuple[CovariateBlock, ...], Variables, tuple[Term, ...]]:
    variables, blocks = dict(from_file), []
    for name, raw in table.items():
        where = f"covariates.{name}"
        _check_name(name, where)
        if isinstance(raw, dict) and "expression" in raw:
            raw = {"law": "derived", **raw}
        law = choose(COVARIATE_LAWS, raw, "law", where)
        settings = validate(COVARIATE_LAWS[law], {**raw, "law": law}, where)
        count = getattr(settings, "count", None)
        if len(variables) + (count or 1) > limits.COVARIATES:
            raise StudyError(where, f"passes the limit of {limits.COVARIATES:,} covariates")
        names = tuple(f"{name}{index + 1}" for index in range(count)) if count else (name,)
        if taken := [new for new in names if new in variables or new in _SAMPLE_COLUMNS]:
            raise StudyError(where, f'the name "{taken[0]}" is already taken')
        with _at(f"{where}.expression"):
            expression = bind(settings.expression, parameters, variables) if isinstance(settings, Derived) else None
        variables.update(dict.fromkeys(names, settings.level_names() if isinstance(settings, Categorical) else None))
        blocks.append(CovariateBlock(settings, names, expression))
    for name in parameters:
        if name in variables:
            raise StudyError(f"parameters.{name}", "is also the name of a covariate")
    return (tuple(blocks), variables, tuple(Term(name, Node("name", name), lv) for name, lv in variables.items()))


def _time(raw: Any) -> Time:
    law = choose(TIME_LAWS, raw, "law", "time")
    return validate(TIME_LAWS[law], {**raw, "law": law}, "time")


def _evaluate(raw: Any) -> Evaluate:
    evaluate = validate(Evaluate, raw, "evaluate")
    if not evaluate.metrics and not evaluate.estimate:
        raise StudyError("evaluate.metrics", 'give a metric such as "harrell_c", or evaluate.estimate')
    metrics = []
    for name in evaluate.metrics:
        if name not in METRICS:
            plugins.load_installed()
        if name not in METRICS and name.lower() not in METRICS:
            raise StudyError("evaluate.metrics", unknown("metric", name, METRICS))
        metrics.append(name if name in METRICS else name.lower())
    pairs = [list(pair) for pair in dict.fromkeys(map(tuple, evaluate.compare))]
    return evaluate.model_copy(update={"metrics": list(dict.fromkeys(metrics)), "compare": pairs})


def _terms(label: str, settings: Method, variables: Variables, bound: Callable[[str, str], Node]) -> tuple[Term, ...]:
    terms, key = {}, f"methods.{label}.terms"
    for text in settings.terms or ():
        node = parse(text)
        if node.kind == "name" and node.value in variables:
            terms[node] = Term(node.value, node, variables[node.value])
        else:
            terms[node] = Term(text.strip(), bound(text, key))
    return tuple(terms.values())


def _method(
    label: str, model: Model, settings: Method, terms: tuple[Term, ...], estimates: tuple[str, ...]
) -> ResolvedMethod:
    if not label.strip() or not label.isprintable():
        raise StudyError(f"methods.{label}", "a label cannot be empty or hold control characters")
    if isinstance(settings, SparseCox):
        try:
            settings.check_terms([term.name for term in terms])
        except StudyError as error:
            raise StudyError(f"methods.{label}.{error.key}", error.problem) from None
    estimated = {}
    if estimates and Output.HAZARD_RATIO in model.outputs:
        columns = [column.replace(" ", "") for term in terms for column in term.columns()]
        estimated = {key: columns.index(bare) for key in estimates if (bare := key.replace(" ", "")) in columns}
    inputs = sum(len(term.levels) - 1 if term.levels else 1 for term in terms)
    hidden = settings.hidden if isinstance(settings, Ann | DeepSurv) else 0
    return ResolvedMethod(label, model, settings, terms, estimated, inputs + (0 if hidden == "auto" else hidden))


def _test_rows(data: Data, evaluate: Evaluate, rows: int) -> int:
    if data.folds:
        if 2 * data.folds > rows:
            raise StudyError("data.folds", f"{rows} rows are too few for {data.folds} folds")
        return rows // data.folds
    scored = [name for name in evaluate.metrics if METRICS[name].needs_test_rows]
    share = data.test if data.test is not None else _DEFAULT_TEST if scored else 0
    held_out = round(rows * share)
    if scored and held_out < 2:
        raise StudyError("data.test", f"{scored[0]} is scored on held-out rows, so hold out at least 2")
    if rows - held_out < 2:
        raise StudyError("data.test", "leaves fewer than 2 rows to train on")
    return held_out


def _true_value(term: str, text: str, parameters: dict[str, float]) -> float:
    with _at(f"evaluate.estimate.{term}"):
        value = float(bind(text, parameters, {}).value)
        if not math.isfinite(value):
            raise InputError("must be a finite number")
    return value
