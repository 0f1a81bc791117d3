"""scikit-learn and scikit-survival refuse many mixtures of settings only in `fit`, so each is tried on easy data."""

import io
import time
import warnings
from contextlib import redirect_stdout

import numpy as np

from survtui.core.design import columns_of
from survtui.errors import StudyError, explain
from survtui.study.loading import Study
from survtui.study.outside import OutsideMethod, parameters_of, sksurv_outcomes

_SECONDS = 2  # in a large grid, the settings that this leaves fail as rows
_FEW_ROWS, _MOST_COLUMNS = 40, 200


def try_outside_models(study: Study) -> None:
    """Raise a StudyError for a method that no data could make work."""
    tried, spent = set[str](), 0.0
    for scenario in study.scenarios:
        for method in scenario.methods:
            settings, columns = method.settings, len(columns_of(method.terms))
            if not isinstance(settings, OutsideMethod) or settings.model.startswith("lifelines."):
                continue
            key = f"{settings!r} {columns}"
            if key in tried or not 0 < columns <= _MOST_COLUMNS or spent > _SECONDS:
                continue
            tried.add(key)
            started, rows = time.monotonic(), _FEW_ROWS + 3 * columns
            # A setting such as n_neighbors may only need more rows.
            if _fault(settings, rows, columns) and (fault := _fault(settings, max(2 * rows, scenario.rows), columns)):
                with study.blaming(scenario):
                    raise StudyError(f"methods.{method.label}", f"cannot be fitted with these settings: {fault}")
            spent += time.monotonic() - started


def _fault(settings: OutsideMethod, rows: int, columns: int) -> str:
    random = np.random.default_rng(0)
    x = random.random((rows, columns))
    times = random.exponential(np.exp(-2 * x[:, 0]))
    if settings.model.startswith("sklearn."):
        x, outcomes = (x - x.mean(axis=0)) / x.std(axis=0), np.log(times)
    else:
        outcomes = sksurv_outcomes(times, random.random(rows) < 0.8)
    shortened = {"n_estimators": 2} if "n_estimators" in parameters_of(settings.model) else {}
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        try:
            settings.new_estimator(0, **shortened).fit(x, outcomes).predict(x[:2])
        except Exception as error:
            return explain(error)
    return ""
