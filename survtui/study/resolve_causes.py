"""Check the tables that generate events: `time`, and those of `competing`."""

from typing import Any

from survtui import limits
from survtui.errors import StudyError, at_key
from survtui.study.binding import bind, bind_with_time
from survtui.study.laws import TIME_LAWS
from survtui.study.numbers import read_table
from survtui.study.resolve_covariates import CovariateSet, check_identifier, check_row_settings, check_usable
from survtui.study.scenario import Cause
from survtui.study.settings import choose


def read_main_cause(table: dict[str, Any], parameters: dict[str, float], covariates: CovariateSet) -> Cause:
    cause = _cause("time", table, parameters, covariates)
    if cause.settings.effect == "subdistribution" and cause.settings.incidence is None:
        raise StudyError("time.incidence", "is required under subdistribution: the share that ever has this cause")
    return cause


def read_competing(table: dict[str, Any], parameters: dict[str, float], covariates: CovariateSet) -> tuple[Cause, ...]:
    if len(table) > limits.COMPETING_CAUSES:
        raise StudyError("competing", f"passes the limit of {limits.COMPETING_CAUSES} causes")
    causes = []
    for name, entry in table.items():
        where = f"competing.{name}"
        check_identifier(name, where)
        if not isinstance(entry, dict):
            raise StudyError(where, "each competing cause has a table under its own name, as in [competing.other]")
        cause = _cause(where, entry, parameters, covariates)
        if cause.settings.effect == "subdistribution":
            raise StudyError(f"{where}.effect", "only the main cause can have a subdistribution. Use ph or aft")
        causes.append(cause)
    return tuple(causes)


def _cause(where: str, table: dict[str, Any], parameters: dict[str, float], covariates: CovariateSet) -> Cause:
    law = choose(TIME_LAWS, table, "law", where)
    settings = read_table(TIME_LAWS[law], {**table, "law": law}, where, parameters, covariates.variables)
    check_row_settings(settings, where, covariates.blocks)
    if settings.effect != "subdistribution" and settings.incidence is not None:
        raise StudyError(f"{where}.incidence", 'only applies with effect = "subdistribution"')
    with at_key(f"{where}.risk"):
        if settings.effect == "aft":
            risk = bind(settings.risk, parameters, covariates.variables)
        else:
            risk = bind_with_time(settings.risk, parameters, covariates.variables)
        check_usable(risk, covariates.blocks, may_change=settings.effect != "aft")
        return Cause(where, settings, covariates.inlined(risk))
