"""Every model and metric: what it offers or needs, and where its code is.

The code is named, not imported, so that checking a study never waits for the compiler.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal

from pydantic.fields import FieldInfo

from survtui.core.estimates import CURVE_MEASURES
from survtui.core.features import NO_FEATURES, Feature
from survtui.study.method_settings import (
    Ann,
    Cox,
    DeepSurv,
    Forest,
    LassoCox,
    LogRank,
    MaxCombo,
    Method,
    PartialLikelihood,
    SparseCox,
    Spline,
)


class Output(Flag):
    """What a fitted model can be asked for."""

    RISK = auto()
    SURVIVAL = auto()
    PERSONAL_CURVES = auto()  # survival curves that differ between subjects
    TIME = auto()
    SUPPORT = auto()
    SELECTION = auto()
    TEST = auto()  # z and p for its one term, with no estimate
    SUMMARY = auto()  # so that it can be fitted to a user's file


@cache
def _imported(code: str) -> Callable[..., Any]:
    return resolve_name(f"survtui.{code}")


@dataclass(frozen=True)
class _Entry:
    help: str
    code: str | Callable[..., Any]

    def load(self) -> Callable[..., Any]:
        if isinstance(self.code, str):
            return _imported(self.code)
        return self.code


@dataclass(frozen=True)
class Model(_Entry):
    outputs: Output
    settings: type[Method] = Method
    estimates: tuple[str, ...] = ()  # the measures of the estimands that it can estimate
    handles: Feature = NO_FEATURES  # data with any other feature are refused
    batch_code: str | None = None  # a function that estimates for a whole batch, in place of each fit's `estimate`
    predicts_incidence: bool = False  # itself; under competing causes, other models are fitted to each cause
    has_intervals: bool = True  # otherwise an estimate is a value alone
    has_normal_z: bool = True  # so that it can be held against the bounds of interim looks
    finds_its_terms: bool = False  # it is asked for an estimand by name, and not by column
    needs_truth: bool = False
    ignores_censoring: bool = False
    uses_covariates: bool = True

    def load_batch_estimator(self) -> Callable[..., Any]:
        return _imported(str(self.batch_code))


@dataclass(frozen=True)
class Metric(_Entry):
    title: str
    needs: Output
    best: Literal["high", "low", "one"] | None
    needs_truth: bool = False
    timed: bool = False
    handles: Feature = NO_FEATURES  # of the test rows
    weighted: bool = False  # for censoring, as if that did not depend on the covariates
    reads_censored_times: bool = False  # as if they were event times, so that it cannot name a best method

    @property
    def needs_test_rows(self) -> bool:
        return self.needs is not Output.SUPPORT


_CURVES = Output.RISK | Output.SURVIVAL | Output.PERSONAL_CURVES | Output.TIME
_REGRESSION = _CURVES | Output.SUPPORT | Output.SUMMARY
_HAZARD_RATIO = ("log_hr",)
_TIME_RATIO = ("log_time_ratio",)
BATCH_FEATURES = Feature.COMPETING | Feature.STRATA  # data with others are fitted one replicate at a time
_EVERYTHING = ~NO_FEATURES
_ALL_BUT_STRATA = ~(Feature.STRATA | Feature.SMOOTH)


def _aft(help: str, estimates: tuple[str, ...]) -> Model:
    return Model(help, "methods.aft:fit", _REGRESSION, estimates=estimates, handles=_ALL_BUT_STRATA)


MODELS: dict[str, Model] = {
    "cox": Model(
        "Cox regression by partial likelihood.", "methods.cox:fit", _REGRESSION, Cox, _HAZARD_RATIO, _EVERYTHING
    ),
    "fine_gray": Model(
        "Fine and Gray's regression on the cumulative incidence under competing causes.",
        "methods.fine_gray:fit",
        _REGRESSION & ~Output.TIME,
        estimates=("log_shr",),
        predicts_incidence=True,
        handles=Feature.COMPETING | Feature.WEIGHTS | Feature.CLUSTERS,
    ),
    "weibull": _aft("Weibull regression by maximum likelihood.", _HAZARD_RATIO + _TIME_RATIO),
    "exponential": _aft("Exponential regression by maximum likelihood.", _HAZARD_RATIO + _TIME_RATIO),
    "lognormal": _aft("Log-normal accelerated failure time regression.", _TIME_RATIO),
    "loglogistic": _aft("Log-logistic accelerated failure time regression.", _TIME_RATIO),
    "gamma": _aft("Gamma accelerated failure time regression.", _TIME_RATIO),
    "spline": Model(
        "Royston and Parmar's proportional hazards model, whose log cumulative hazard is a spline in log time.",
        "methods.spline:fit",
        _REGRESSION,
        Spline,
        _HAZARD_RATIO,
        handles=_ALL_BUT_STRATA,
    ),
    "sparse_cox": Model(
        "Best-subset Cox regression.",
        "methods.sparse:fit",
        _REGRESSION | Output.SELECTION,
        SparseCox,
        _HAZARD_RATIO,
        _EVERYTHING,
    ),
    "lasso_cox": Model(
        "Cox regression with the lasso or the elastic net. Its estimates have no standard errors or tests.",
        "methods.lasso:fit",
        _REGRESSION | Output.SELECTION,
        LassoCox,
        _HAZARD_RATIO,
        _EVERYTHING,
        has_intervals=False,
        has_normal_z=False,
    ),
    "ann": Model(
        "A network with one logistic hidden layer, fitted to log observed time. It ignores censoring.",
        "methods.network:fit_ann",
        Output.RISK | Output.TIME,
        Ann,
        ignores_censoring=True,
    ),
    "deepsurv": Model(
        "A network with one tanh hidden layer, fitted by the Cox partial likelihood.",
        "methods.network:fit_deepsurv",
        _CURVES,
        DeepSurv,
        handles=Feature.ENTRY | Feature.COMPETING,
    ),
    "forest": Model(
        "A random survival forest with log-rank splits.",
        "methods.forest:fit",
        _CURVES | Output.SUMMARY,
        Forest,
        handles=Feature.COMPETING,
    ),
    "kaplan_meier": Model(
        "The Kaplan-Meier curve. It predicts one curve for everyone, and estimates differences between two arms."
        " Competing events count as censoring, so its incidence, 1 minus survival, is then too high.",
        "methods.kaplan_meier:fit",
        Output.RISK | Output.SURVIVAL | Output.TIME | Output.SUMMARY,
        estimates=CURVE_MEASURES,
        handles=_ALL_BUT_STRATA,
        batch_code="methods.curve_estimates:estimate",
        predicts_incidence=True,
        uses_covariates=False,
    ),
    "aalen_johansen": Model(
        "The cumulative incidence under competing causes. It predicts one curve for everyone, and estimates"
        " differences between two arms. Its survival and restricted mean are free of every cause.",
        "methods.aalen_johansen:fit",
        Output.RISK | Output.SURVIVAL | Output.SUMMARY,
        estimates=CURVE_MEASURES,
        handles=_ALL_BUT_STRATA,
        predicts_incidence=True,
        uses_covariates=False,
    ),
    "logrank": Model(
        "The log-rank test of two arms, plain or weighted.",
        "methods.two_arm_test:fit",
        Output.TEST | Output.SUMMARY,
        LogRank,
        handles=BATCH_FEATURES,
        batch_code="methods.logrank:logrank",
    ),
    "maxcombo": Model(
        "The most extreme of several weighted log-rank tests, with a p-value that allows for the choice.",
        "methods.two_arm_test:fit",
        Output.TEST | Output.SUMMARY,
        MaxCombo,
        handles=BATCH_FEATURES,
        batch_code="methods.logrank:maxcombo",
        has_normal_z=False,
    ),
    "truth": Model(
        "The true risk and survival curve: the ceiling.",
        "methods.truth:fit",
        _CURVES | Output.SUPPORT,
        handles=_EVERYTHING,
        predicts_incidence=True,
        needs_truth=True,
    ),
    "cox_draw": Model(
        "A random Weibull time around the Cox risk. It exists to reproduce the tables of Mokarram et al.",
        "methods.cox_draw:fit",
        Output.RISK | Output.TIME,
        PartialLikelihood,
        needs_truth=True,
    ),
}


def own_settings(model: str) -> dict[str, FieldInfo]:
    """A model's settings, without those that every method has."""
    fields = MODELS[model].settings.model_fields
    return {name: field for name, field in fields.items() if name not in Method.model_fields}


def file_models() -> list[str]:
    """Those that can be fitted to a user's file and summarised."""
    return [name for name, model in MODELS.items() if Output.SUMMARY in model.outputs]


METRICS: dict[str, Metric] = {
    "harrell_c": Metric(
        "Share of comparable pairs that the risk puts in the right order.",
        "evaluate.concordance:harrell_c",
        "Harrell's C",
        Output.RISK,
        "high",
        handles=_ALL_BUT_STRATA,
    ),
    "auc_median": Metric(
        "ROC area for an event by the median time. It reads uncensored times, which only a simulation has.",
        "evaluate.roc:auc_median",
        "AUC at the median",
        Output.RISK,
        "high",
        needs_truth=True,
        handles=Feature.CLUSTERS,
    ),
    "uno_c": Metric(
        "Concordance for events up to the horizon, weighted for censoring.",
        "evaluate.concordance:uno_c",
        "Uno's C",
        Output.RISK,
        "high",
        timed=True,
        weighted=True,
        handles=Feature.COMPETING | Feature.CLUSTERS,
    ),
    "auc_t": Metric(
        "ROC area for an event by the horizon, weighted for censoring.",
        "evaluate.roc:auc_t",
        "AUC at the horizon",
        Output.RISK,
        "high",
        timed=True,
        weighted=True,
        handles=Feature.COMPETING | Feature.CLUSTERS,
    ),
    "brier": Metric(
        "Squared error of the predicted survival at the horizon, weighted for censoring.",
        "evaluate.accuracy:brier",
        "Brier score",
        Output.SURVIVAL,
        "low",
        timed=True,
        weighted=True,
        handles=Feature.COMPETING | Feature.CLUSTERS | Feature.STRATA,
    ),
    "ibs": Metric(
        "The Brier score averaged over the times up to the horizon.",
        "evaluate.accuracy:ibs",
        "Integrated Brier score",
        Output.SURVIVAL,
        "low",
        timed=True,
        weighted=True,
        handles=Feature.COMPETING | Feature.CLUSTERS | Feature.STRATA,
    ),
    "calibration_slope": Metric(
        "Slope of the event by the horizon on the prediction, both as log(-log). Below 1 means overfitting.",
        "evaluate.calibration:calibration_slope",
        "Calibration slope",
        Output.PERSONAL_CURVES,
        "one",
        timed=True,
        weighted=True,
        handles=Feature.COMPETING | Feature.CLUSTERS,
    ),
    "survival_error": Metric(
        "Squared distance from the true survival curve, averaged over the times up to the horizon.",
        "evaluate.accuracy:survival_error",
        "Survival curve error",
        Output.SURVIVAL,
        "low",
        needs_truth=True,
        timed=True,
        handles=Feature.COMPETING | Feature.CLUSTERS | Feature.STRATA | Feature.ENTRY,
    ),
    "risk_error": Metric(
        "Variance across rows of the predicted minus the true log cumulative hazard at the horizon.",
        "evaluate.accuracy:risk_error",
        "Risk error",
        Output.SURVIVAL,
        "low",
        needs_truth=True,
        timed=True,
        handles=Feature.COMPETING | Feature.CLUSTERS | Feature.ENTRY,
    ),
    "rmse": Metric(
        "Root mean squared error of predicted against observed log time, censored or not.",
        "evaluate.accuracy:rmse",
        "RMSE of log time",
        Output.TIME,
        "low",
        reads_censored_times=True,
        handles=Feature.CLUSTERS,
    ),
    "exact_support": Metric(
        "1 if the model keeps exactly the covariates that matter.",
        "evaluate.selection:exact_support",
        "Exact support",
        Output.SUPPORT,
        "high",
        needs_truth=True,
    ),
    "support_size": Metric(
        "How many covariates the model keeps.", "evaluate.selection:support_size", "Support size", Output.SUPPORT, None
    ),
    "support_recall": Metric(
        "Share of the covariates that matter which the model keeps.",
        "evaluate.selection:support_recall",
        "Support recall",
        Output.SUPPORT,
        "high",
        needs_truth=True,
    ),
    "support_fdr": Metric(
        "Share of the kept covariates that do not matter.",
        "evaluate.selection:support_fdr",
        "False discovery rate",
        Output.SUPPORT,
        "low",
        needs_truth=True,
    ),
}
