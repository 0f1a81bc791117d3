"""Fit one model to a data frame or a file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from survtui.analysis import many_groups, views
from survtui.analysis.fitted import DEFAULT_SEED, fit_rows
from survtui.analysis.result import FitResult, checked_report_path, checked_time
from survtui.analysis.terms import columns_behind, design_of, require_finite
from survtui.core.design import Design, changes_of
from survtui.core.episodes import episodes
from survtui.core.features import FEATURE_NAMES, Feature
from survtui.core.rows import Rows
from survtui.errors import InputError, StudyError, UnfitData
from survtui.files import examples
from survtui.files.choices import Reading, texts_of
from survtui.files.cohort import Cohort, build_cohort
from survtui.files.reading import table_of
from survtui.files.subjects import after_first_event
from survtui.study.catalog import MODELS, Output, file_models, own_settings
from survtui.study.method_settings import Method
from survtui.study.settings import is_list_of_text, validate
from survtui.text import count, listing, unknown

_ENOUGH_CLUSTERS = 30


def fit(
    data: pd.DataFrame | str | PathLike[str],
    *,
    time: str | None = None,
    event: str | None = None,
    event_value: object = None,
    origin: str | None = None,
    missing: object = None,
    sheet: str | None = None,
    covariates: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    terms: str | Sequence[str] | None = None,
    competing: object = None,
    entry: str | None = None,
    id: str | None = None,
    strata: str | Sequence[str] | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    group: str | None = None,
    at: float | None = None,
    predict: pd.DataFrame | str | PathLike[str] | None = None,
    report: str | PathLike[str] | None = None,
    ph_test: bool = True,
    model: str = "cox",
    seed: int = DEFAULT_SEED,
    set: Mapping[str, Any] | None = None,
    **settings: Any,
) -> FitResult:
    """Fit one model to a data frame or a file. The model's settings, such as ties or size, are keywords or in `set`."""
    reading = Reading.of(
        time=time,
        event=event,
        event_value=event_value,
        origin=origin,
        missing=missing,
        sheet=sheet,
        covariates=covariates,
        categorical=categorical,
        competing=competing,
        entry=entry,
        id=id,
        strata=strata,
        weights=weights,
        cluster=cluster,
    )
    if not isinstance(model, str) or model not in file_models():
        raise InputError(unknown("model", str(model), file_models()))
    if not isinstance(set, Mapping | None):
        raise InputError('set takes a dictionary of the model\'s settings, such as {"ties": "breslow"}')
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed must be a whole number from 0, not {seed!r:.60}")
    at = checked_time(at)
    if report is not None:
        checked_report_path(report)
    expressions = () if terms is None else texts_of("terms", terms)
    cohort = _cohort_of(data, with_model_covariates(reading, model, group, expressions))
    result = fit_cohort(cohort, model, {**settings, **(set or {})}, expressions, seed)
    result.group, result.at, result.ph_test = group, at, ph_test
    if isinstance(data, str | PathLike):
        result.source = Path(data).name
    result.inputs = [Path(each).expanduser() for each in (data, predict) if isinstance(each, str | PathLike)]
    if predict is not None:
        result.predicted = result.predictions_for(predict, at)
        result.notices += result.predicted.notices
    if report is not None:
        result.report(report)
    return result


def with_model_covariates(reading: Reading, model: str, group: str | None, terms: Sequence[str]) -> Reading:
    """Terms name their columns. A curve needs no covariate, so it loses no row to one. A test compares the groups."""
    if terms:
        if not MODELS[model].uses_covariates:
            raise InputError(f"{model} takes no terms. Name a column to draw a curve for each of its values (--group)")
        return replace(reading, covariates=tuple(dict.fromkeys([*(reading.covariates or ()), *columns_behind(terms)])))
    if not MODELS[model].uses_covariates:
        return replace(reading, covariates=())
    if Output.TEST in MODELS[model].outputs and group:
        return replace(reading, covariates=(group,), categorical=(group,))
    return reading


def _cohort_of(data: object, reading: Reading) -> Cohort:
    if not isinstance(data, str | PathLike):
        return build_cohort(table_of(data, reading), reading)
    reading = examples.with_example_outcome(reading, os.fspath(data))
    table = table_of(data, reading)
    try:
        return build_cohort(table, reading)
    except InputError as error:
        raise InputError(f"{data}: {error}") from None


def _checked_settings(model: str, settings: Mapping[str, Any], design: Design) -> Method:
    allowed = own_settings(model)
    given = {"model": model, **settings}
    for name, value in settings.items():
        if name not in allowed:
            raise InputError(f"{name} is not a setting of {model}, which takes {listing(allowed) or 'none'}")
        if is_list_of_text(allowed[name]) and value is not None:
            given[name] = list(texts_of(name, value))
    try:
        checked = validate(MODELS[model].settings, given, "")
        checked.check_terms([term.name for term in design.terms])
    except StudyError as error:
        raise InputError(f"{model}: {error}") from None
    return checked


def _require_handled(model: str, features: Feature) -> None:
    lacking = features & ~MODELS[model].handles
    if not lacking:
        return
    able = [name for name in file_models() if features in MODELS[name].handles]
    advice = f"These models can: {listing(able)}" if able else "No model can allow for all that these data have"
    raise InputError(f"{model} cannot allow for {' or '.join(FEATURE_NAMES[each] for each in lacking)}. {advice}")


def _checked_clusters(cohort: Cohort, design: Design) -> list[str]:
    """Robust errors rest on the spread between clusters, which a few of them cannot show."""
    if cohort.data.cluster is None:
        return []
    clusters = len(np.unique(cohort.data.cluster))
    if clusters <= len(design.columns) + 1:
        raise InputError(
            f'column "{cohort.reading.cluster}" has {clusters} clusters, too few for robust errors of '
            f"{count(len(design.columns), 'coefficient')}. Make it a covariate, or strata (--strata)"
        )
    if clusters < _ENOUGH_CLUSTERS:
        return [f"With only {clusters} clusters, robust errors and p-values tend to be too small."]
    return []


def _fitted(rows: Rows, settings: Method, seed: int) -> Any:
    model = MODELS[settings.model]
    if not model.uses_covariates and after_first_event(rows.data).any():
        raise InputError(f"{settings.model} is for the first event, and some subjects are followed after theirs")
    if many_groups.suits(rows, settings):
        return many_groups.ManyGroupsTest(rows)
    if Output.TEST in model.outputs and len(rows.x) != 1:
        raise InputError(
            f"{settings.model} compares two groups, and is given {listing(rows.design.columns) or 'none'}. "
            "Name a column with two values (--group)"
        )
    return fit_rows(rows, settings, seed)


def fit_cohort(
    cohort: Cohort, model: str, settings: Mapping[str, Any], terms: Sequence[str] = (), seed: int = DEFAULT_SEED
) -> FitResult:
    design = design_of(cohort, terms)
    checked = _checked_settings(model, settings, design)
    features = cohort.features
    if design.changes_with_time:
        features |= changes_of(design.terms)
    _require_handled(model, features)
    cluster_notices = _checked_clusters(cohort, design)
    with np.errstate(all="ignore"):
        rows = episodes(design, cohort.data)
    if terms and not design.changes_with_time:
        require_finite(rows, cohort)
    try:
        fitted = _fitted(rows, checked, seed)
    except UnfitData as error:
        if error.status != "time_zero":
            raise
        row = cohort.row_numbers[(cohort.data.time == 0) & cohort.data.event][0]
        raise UnfitData(error.status, f'column "{cohort.reading.time}", row {row}: {error}') from None
    result = FitResult(model, cohort, rows, fitted, list(cohort.notices), checked, tuple(terms), seed)
    result.notices += [*cluster_notices, *result.term_notes, *_notices(result)]
    return result


def _notices(result: FitResult) -> list[str]:
    if not result.uses_covariates:
        return result.described.notices
    notices = []
    design = result.rows.design
    used = design.covariates_behind(range(len(design.terms)))
    if unused := [name for name in result.cohort.variables if name not in used]:
        notices.append(f"The model has only the terms that were given, and none of them uses {listing(unused, 50)}.")
    categorical = {term.name: term.levels for term in design.terms if term.levels}
    dropped = result.described.dropped + [name for name, levels in categorical.items() if len(levels) == 1]
    if dropped:
        notices.append(f"Dropped {listing(dropped, 50)}: constant, or collinear with earlier columns.")
    notices += result.described.notices
    if result.cohort.causes and not result.is_of_incidence:
        notices.append("This is about the event's own hazard. For effects on its incidence, fit fine_gray.")
    if result.is_of_incidence and not result.cohort.causes:
        notices.append("No competing cause is named (--competing), so these are the coefficients of a Cox model.")
    references = [f"{name} = {levels[0]}" for name, levels in categorical.items() if len(levels) > 1]
    if references:
        notices.append(f"Reference levels: {listing(references, 50)}.")
    if result.selected is not None and result.has_intervals:
        notices.append(views.AFTER_SELECTION)
    return notices
