"""Which classes of other packages a study file may name, and with which settings."""

import inspect
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from pydantic import ConfigDict

from survtui.arrays import Array
from survtui.core.features import Feature
from survtui.errors import StudyError, explain
from survtui.study.catalog import Model, Output
from survtui.study.method_settings import Method
from survtui.text import unknown

PACKAGES = {"lifelines": "lifelines", "sklearn": "scikit-learn", "sksurv": "scikit-survival"}
SUGGESTED = ("lifelines.CoxPHFitter", "lifelines.WeibullAFTFitter", "sklearn.ensemble.RandomForestRegressor")

# Only these modules are imported, because importing a module runs it.
_MODULES = {
    "lifelines": [""],
    "sklearn": [
        "cross_decomposition",
        "dummy",
        "ensemble",
        "gaussian_process",
        "kernel_ridge",
        "linear_model",
        "neighbors",
        "neural_network",
        "svm",
        "tree",
    ],
    "sksurv": ["ensemble", "linear_model", "svm", "tree"],
}
_LIFELINES_FITTERS = (
    "CoxPHFitter",
    "WeibullAFTFitter",
    "LogNormalAFTFitter",
    "LogLogisticAFTFitter",
    "GeneralizedGammaRegressionFitter",
    "PiecewiseExponentialRegressionFitter",
    "AalenAdditiveFitter",
)
_EVALUATED = ("formula", "regressors", "ancillary", "memory")
_NEEDS_POSITIVE = "needs a positive outcome, and it would be given log time"
# By the start of the class's name.
_UNSUITABLE = {
    "MultiTask": "needs several outcomes. Use the class without MultiTask in its name",
    "Stacking": "needs other estimators as its settings, which only a plugin can give it",
    "Voting": "needs other estimators as its settings, which only a plugin can give it",
    "GammaRegressor": _NEEDS_POSITIVE,
    "PoissonRegressor": _NEEDS_POSITIVE,
}


class OutsideMethod(Method):
    """Any further key is handed to the class."""

    model_config = ConfigDict(extra="allow")

    @property
    def _given(self) -> dict[str, Any]:
        return self.model_extra or {}

    def check(self) -> None:
        allowed = parameters_of(self.model)
        for key, value in self._given.items():
            if key in _EVALUATED:
                raise StudyError(key, "is refused, because the library would run it as code. Use terms instead")
            if key not in allowed:
                raise StudyError(key, unknown("setting", key, ["terms", *allowed]))
            if self.model.startswith("sklearn.") and _needs_positive_outcome(key, value):
                raise StudyError(key, f"with {value} the model {_NEEDS_POSITIVE}")
        self._check_baseline()
        try:
            estimator = estimator_class(self.model)(**self._given)
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except Exception as error:
            raise StudyError("model", explain(error)) from None

    def _check_baseline(self) -> None:
        """lifelines' Cox model looks at these only once it is fitted."""
        method = self._given.get("baseline_estimation_method", "breslow")
        needs = {"breslow": [], "spline": ["n_baseline_knots", "knots"], "piecewise": ["breakpoints"]}
        if str(method) not in needs:
            raise StudyError("baseline_estimation_method", unknown("method", str(method), needs))
        if needs[method] and not any(map(self._given.get, needs[method])):
            raise StudyError("baseline_estimation_method", f"{method} needs {' or '.join(needs[method])}")

    def stratifying_terms(self) -> list[str]:
        strata = getattr(self, "strata", None) or []
        return list(map(str, strata)) if isinstance(strata, list) else [str(strata)]

    def check_terms(self, names: list[str]) -> None:
        for name in self.stratifying_terms():
            if name not in names:
                raise StudyError("strata", f"must be among the method's terms: {unknown('term', name, names)}")

    def new_estimator(self, seed: int, **changes: Any) -> Any:
        options, parameters = {**self._given, **changes}, parameters_of(self.model)
        if "random_state" in parameters:
            options.setdefault("random_state", seed)
        if "n_jobs" in parameters:
            options["n_jobs"] = 1  # the replicates already fill the cores
        if "fit_baseline_model" in parameters:
            options["fit_baseline_model"] = True
        return estimator_class(self.model)(**options)


def _needs_positive_outcome(key: str, value: Any) -> bool:
    if key == "power":  # of a Tweedie regression
        return isinstance(value, int | float) and value >= 1
    return key in ("loss", "criterion") and value in ("poisson", "gamma")


def sksurv_outcomes(time: Array, event: Array) -> Array:
    return np.asarray(np.rec.fromarrays([event, time], [("event", bool), ("time", float)]))


@cache
def estimator_class(name: str) -> Any:
    package, *middle, class_name = name.split(".")
    if package not in PACKAGES:
        raise StudyError("model", f'"{name}" is refused. Only estimators of {", ".join(PACKAGES)} are allowed')
    if find_spec(package) is None:
        raise StudyError("model", f"{name} needs the package {PACKAGES[package]}, which is not installed")
    if package == "lifelines":
        middle = []  # every fitter is exported at the top, wherever it is defined
    if ".".join(middle) not in _MODULES[package]:
        raise StudyError("model", unknown(f"module of {package}", ".".join(middle), _MODULES[package]))
    for start, reason in _UNSUITABLE.items():
        if class_name.startswith(start):
            raise StudyError("model", f"{class_name} {reason}")
    members = vars(import_module(".".join([package, *middle])))
    allowed = [key for key, member in members.items() if _is_estimator(package, key, member)]
    if class_name not in allowed:
        raise StudyError("model", unknown("regression estimator", class_name, allowed))
    return members[class_name]


def _is_estimator(package: str, name: str, member: object) -> bool:
    if name.startswith(tuple(_UNSUITABLE)):
        return False
    if package == "lifelines":
        return name in _LIFELINES_FITTERS
    wanted = "RegressorMixin" if package == "sklearn" else "SurvivalAnalysisMixin"
    return isinstance(member, type) and any(base.__name__ == wanted for base in member.__mro__[1:])


@cache
def parameters_of(name: str) -> dict[str, Any]:
    """The settings of an outside class, with their defaults."""
    parameters = inspect.signature(estimator_class(name)).parameters.values()
    return {p.name: p.default for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def _has_curves(estimator: Any, table: Mapping[str, Any]) -> bool:
    """Of a class of scikit-survival, with these settings."""
    keeps_baseline = table.get("loss", "coxph") == "coxph" and not table.get("low_memory")
    return hasattr(estimator, "predict_survival_function") and keeps_baseline


def describe(name: str, table: Mapping[str, Any]) -> Model:
    """What the class offers with the settings in the method's table."""
    package, estimator = name.split(".")[0], estimator_class(name)
    if package == "sklearn":
        return Model(
            "A scikit-learn regressor, fitted to log observed time. It ignores censoring.",
            "methods.outside:fit_sklearn",
            Output.RISK | Output.TIME,
            OutsideMethod,
            ignores_censoring=True,
        )
    outputs = Output.RISK
    if package == "lifelines" or _has_curves(estimator, table):
        outputs |= Output.SURVIVAL | Output.PERSONAL_CURVES | Output.TIME
    estimates = ("log_hr",) if estimator.__name__ == "CoxPHFitter" else ()
    code = f"methods.outside:fit_{package}"
    return Model(f"An estimator of {PACKAGES[package]}.", code, outputs, OutsideMethod, estimates, Feature.COMPETING)
