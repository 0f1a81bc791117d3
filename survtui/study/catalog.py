"""Every model and metric: its settings, what it offers or needs, and where its code is.

The code is named, not imported, so that checking a study never waits for the compiler.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator
from pydantic.fields import FieldInfo

from survtui import limits
from survtui.core.estimates import CURVE_MEASURES
from survtui.core.features import NO_FEATURES, Feature
from survtui.errors import StudyError
from survtui.study.settings import REQUIRED, Expression, Table, setting
from survtui.text import unknown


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


class Method(Table):
    model: str = setting(
        REQUIRED, "A built-in model, a plugin's, or a class such as lifelines.CoxPHFitter.", label="Model"
    )
    terms: list[Expression] | None = setting(
        None, "The expressions that it is given. By default every covariate.", label="Terms", blank="every covariate"
    )
    estimate: dict[str, str] | None = setting(
        None,
        "estimand = the term that stands for it. By default every estimand that the model can estimate.",
        label="Scored on",
        blank="all that it can",
        rare=True,
    )

    def check_terms(self, names: list[str]) -> None:
        """Raise a StudyError for a setting that does not suit the method's terms."""

    def refusal(self, features: Feature) -> str | None:
        """Why these settings do not suit such rows, although the model does."""
        return None

    def stratifying_terms(self) -> list[str]:
        """The terms that get a baseline for each of their values, and no coefficient."""
        return []

    def hidden_units(self) -> int:
        """They take as much memory as columns do."""
        return 0


class LogRank(Method):
    rho: float = setting(
        0, "The weight is S^rho (1 - S)^gamma, so rho stresses early times.", label="Early weight", ge=0, le=10
    )
    gamma: float = setting(
        0, "The weight is S^rho (1 - S)^gamma, so gamma stresses late times.", label="Late weight", ge=0, le=10
    )
    modest: float | None = setting(
        None,
        "Instead, weigh by 1 / S up to this time, and evenly after it.",
        label="Modest weights to",
        rare=True,
        gt=0,
    )

    @property
    def is_weighted(self) -> bool:
        return bool(self.rho or self.gamma or self.modest)

    def check(self) -> None:
        if self.modest and (self.rho or self.gamma):
            raise StudyError("modest", "give modest, or rho and gamma, not both")


class MaxCombo(Method):
    pairs: list[list[Annotated[float, Field(ge=0, le=10)]]] = setting(
        [[0, 0], [0, 1], [1, 0], [1, 1]],
        "The [rho, gamma] of each weighted log-rank test.",
        label="Weights combined",
        min_length=1,
        max_length=limits.COMBINED_TESTS,
    )

    def check(self) -> None:
        if any(len(pair) != 2 for pair in self.pairs):
            raise StudyError("pairs", "each entry is [rho, gamma]")


class _PartialLikelihood(Method):
    ties: Literal["efron", "breslow"] = setting(
        "efron", "How tied event times are handled.", label="Tied times", rare=True
    )


FIRTH_NEEDS_PLAIN_ROWS = "firth cannot be used with weights or clusters, because its profile intervals would be wrong"


class Cox(_PartialLikelihood):
    ridge: float = setting(
        0, "Penalty: ridge / 2 x the sum of squared standardised coefficients.", label="Ridge penalty", rare=True, ge=0
    )
    firth: bool = setting(
        False,
        "Firth's correction, with profile intervals. It makes breslow the default for ties.",
        label="Firth's correction",
        rare=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _default_ties(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("firth") is True:
            return {"ties": "breslow", **given}
        return given

    def check(self) -> None:
        if self.firth and self.ridge:
            raise StudyError("firth", "give firth or ridge, not both")

    def refusal(self, features: Feature) -> str | None:
        if self.firth and features & (Feature.WEIGHTS | Feature.CLUSTERS):
            return FIRTH_NEEDS_PLAIN_ROWS
        return None


def _check_forced(force: list[str], names: list[str]) -> None:
    for name in force:
        if name not in names:
            raise StudyError("force", unknown("covariate", name, names))


class LassoCox(_PartialLikelihood):
    penalty: Annotated[float, Field(gt=0)] | Literal["cv", "cv_1se"] = setting(
        "cv",
        "As glmnet's lambda. cv takes the best by cross-validation, and cv_1se the largest within one SE of it.",
        label="Penalty",
    )
    l1: float = setting(1, "The lasso's share of the penalty. The rest is a ridge.", label="Lasso share", ge=0, le=1)
    folds: int = setting(10, "Folds of the cross-validation.", label="Tuning folds", rare=True, ge=2, le=100)
    force: list[str] = setting([], "Covariates that are not penalised.", label="Not penalised", rare=True)

    def check_terms(self, names: list[str]) -> None:
        _check_forced(self.force, names)


class SparseCox(_PartialLikelihood):
    size: int | None = setting(
        None,
        "Covariates to keep, forced ones included. By default chosen.",
        label="Covariates kept",
        blank="chosen",
        ge=1,
        le=500,
    )
    criterion: Literal["ebic", "bic", "cv"] = setting(
        "ebic",
        "How the size is chosen when it is not given.",
        label="Size chosen by",
        meanings={
            "ebic": "Extended BIC, for many covariates.",
            "bic": "The Bayesian information criterion.",
            "cv": "Cross-validation.",
        },
    )
    force: list[str] = setting([], "Covariates that are always kept.", label="Always kept", rare=True)

    def check_terms(self, names: list[str]) -> None:
        _check_forced(self.force, names)
        if self.size and not len(set(self.force)) <= self.size <= len(names):
            fewest = len(set(self.force)) or 1
            raise StudyError("size", f"must be {fewest} to {len(names)}, the number of covariates, not {self.size}")


class Spline(Method):
    knots: int = setting(
        2,
        "Inner knots, at equal quantiles of the log event times. 0 is Weibull's law.",
        label="Inner knots",
        ge=0,
        le=10,
    )


class Forest(Method):
    trees: int = setting(100, "Trees, each grown on about 63% of the training rows.", label="Trees", ge=1, le=10_000)
    leaf: int | None = setting(
        None,
        "Fewest rows in a leaf. By default the cube root of the training rows.",
        label="Smallest leaf",
        rare=True,
        ge=1,
        le=limits.ROWS,
    )
    features: int | None = setting(
        None,
        "Terms tried at each split. By default the square root of their number, rounded up.",
        label="Terms per split",
        rare=True,
        ge=1,
    )


class Ann(Method):
    hidden: Annotated[int, Field(ge=1, le=256)] | Literal["auto"] = setting(
        5, "Hidden units. auto tries 1 to 10 on a quarter of the training rows.", label="Hidden units"
    )
    decay: float = setting(0.03, "Penalty: decay x the sum of squared weights.", label="Weight decay", ge=0)
    iterations: int = setting(100, "Most quasi-Newton steps.", label="Most steps", rare=True, ge=1, le=100_000)

    def hidden_units(self) -> int:
        return 0 if self.hidden == "auto" else self.hidden


class DeepSurv(_PartialLikelihood):
    hidden: int = setting(8, "Hidden units.", label="Hidden units", ge=1, le=256)
    decay: float = setting(
        7,
        "Penalty: decay x the sum of squared weights, the hidden biases counting a twentieth.",
        label="Weight decay",
        ge=0,
    )
    iterations: int = setting(200, "Most quasi-Newton steps.", label="Most steps", rare=True, ge=1, le=100_000)

    def hidden_units(self) -> int:
        return self.hidden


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
    "weibull": Model(
        "Weibull regression by maximum likelihood.",
        "methods.aft:fit",
        _REGRESSION,
        Method,
        _HAZARD_RATIO + _TIME_RATIO,
        handles=_ALL_BUT_STRATA,
    ),
    "exponential": Model(
        "Exponential regression by maximum likelihood.",
        "methods.aft:fit",
        _REGRESSION,
        Method,
        _HAZARD_RATIO + _TIME_RATIO,
        handles=_ALL_BUT_STRATA,
    ),
    "lognormal": Model(
        "Log-normal accelerated failure time regression.",
        "methods.aft:fit",
        _REGRESSION,
        Method,
        _TIME_RATIO,
        handles=_ALL_BUT_STRATA,
    ),
    "loglogistic": Model(
        "Log-logistic accelerated failure time regression.",
        "methods.aft:fit",
        _REGRESSION,
        Method,
        _TIME_RATIO,
        handles=_ALL_BUT_STRATA,
    ),
    "gamma": Model(
        "Gamma accelerated failure time regression.",
        "methods.aft:fit",
        _REGRESSION,
        Method,
        _TIME_RATIO,
        handles=_ALL_BUT_STRATA,
    ),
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
        "methods.tests:fit",
        Output.TEST | Output.SUMMARY,
        LogRank,
        handles=BATCH_FEATURES,
        batch_code="methods.logrank:logrank",
    ),
    "maxcombo": Model(
        "The most extreme of several weighted log-rank tests, with a p-value that allows for the choice.",
        "methods.tests:fit",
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
        _PartialLikelihood,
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
        "Variance of the predicted minus the true log hazard, cumulated up to the horizon.",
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
