"""Which classes of other packages a study file may name, and with which settings."""

import inspect
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pydantic import ConfigDict

from survtui.errors import StudyError, explain
from survtui.study.catalog import Method, Model, Output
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


class OutsideMethod(Method):
    """Any further key is handed to the class."""

    model_config = ConfigDict(extra="allow")

    def check(self) -> None:
        allowed = parameters_of(self.model)
        for key in self.model_extra or ():
            if key in _EVALUATED:
                raise StudyError(key, "is refused, because the library would run it as code. Use terms instead")
            if key not in allowed:
                raise StudyError(key, unknown("setting", key, ["terms", *allowed]))
        try:
            estimator = estimator_class(self.model)(**(self.model_extra or {}))
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except Exception as error:
            raise StudyError("model", explain(error)) from None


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
    members = vars(import_module(".".join([package, *middle])))
    allowed = [key for key, member in members.items() if _is_estimator(package, key, member)]
    if class_name not in allowed:
        raise StudyError("model", unknown("regression estimator", class_name, allowed))
    return members[class_name]


def _is_estimator(package: str, name: str, member: object) -> bool:
    if package == "lifelines":
        return name in _LIFELINES_FITTERS
    wanted = "RegressorMixin" if package == "sklearn" else "SurvivalAnalysisMixin"
    return isinstance(member, type) and any(base.__name__ == wanted for base in member.__mro__[1:])


@cache
def parameters_of(name: str) -> dict[str, Any]:
    """The settings of an outside class, with their defaults."""
    parameters = inspect.signature(estimator_class(name)).parameters.values()
    return {p.name: p.default for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}


def describe(name: str) -> Model:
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
    if hasattr(estimator, "predict_survival_function") or package == "lifelines":
        outputs |= Output.SURVIVAL | Output.PERSONAL_CURVES | Output.TIME
    estimates = ("log_hr",) if estimator.__name__ == "CoxPHFitter" else ()
    return Model(
        f"An estimator of {PACKAGES[package]}.", f"methods.outside:fit_{package}", outputs, OutsideMethod, estimates
    )
