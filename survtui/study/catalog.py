"""Every model and metric: its settings, what it offers or needs, and where its code is.

The code is named, not imported, so that checking a study never waits for the compiler.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from pydantic import Field

from survtui.errors import StudyError
from survtui.study.settings import REQUIRED, Expression, Table, setting
from survtui.text import unknown


class Output(Flag):
    """What a fitted model can be asked for."""

    RISK = auto()
    SURVIVAL = auto()
    SPREAD = auto()  # survival curves that differ between subjects
    TIME = auto()
    SUPPORT = auto()
    SELECTION = auto()
    HAZARD_RATIO = auto()


class Method(Table):
    model: str = setting(REQUIRED, "A built-in model, a plugin's, or a class such as lifelines.CoxPHFitter.")
    terms: list[Expression] | None = setting(None, "The expressions that it is given. By default every covariate.")


class _PartialLikelihood(Method):
    ties: Literal["efron", "breslow"] = setting("efron", "How tied event times are handled.")


class Cox(_PartialLikelihood):
    ridge: float = setting(0, "Penalty: ridge / 2 x the sum of squared standardised coefficients.", ge=0)


class SparseCox(_PartialLikelihood):
    size: int | None = setting(None, "Covariates to keep, forced ones included. By default chosen.", ge=1, le=500)
    criterion: Literal["ebic", "bic", "cv"] = setting("ebic", "How the size is chosen when it is not given.")
    force: list[str] = setting([], "Covariates that are always kept.")

    def check_terms(self, names: list[str]) -> None:
        for name in set(self.force) - set(names):
            raise StudyError("force", unknown("covariate", name, names))
        if self.size and not len(set(self.force)) <= self.size <= len(names):
            fewest = len(set(self.force)) or 1
            raise StudyError("size", f"must be {fewest} to {len(names)}, the number of covariates, not {self.size}")


class Ann(Method):
    hidden: Annotated[int, Field(ge=1, le=256)] | Literal["auto"] = setting(
        5, "Hidden units. auto tries 1 to 10 on a quarter of the training rows."
    )
    decay: float = setting(0.03, "Penalty: decay x the sum of squared weights.", ge=0)
    iterations: int = setting(100, "Most quasi-Newton steps.", ge=1, le=100_000)


class DeepSurv(_PartialLikelihood):
    hidden: int = setting(8, "Hidden units.", ge=1, le=256)
    decay: float = setting(
        7, "Penalty: decay x the sum of squared weights, the hidden biases counting a twentieth.", ge=0
    )
    iterations: int = setting(200, "Most quasi-Newton steps.", ge=1, le=100_000)


@dataclass(frozen=True)
class _Entry:
    help: str
    code: str | Callable[..., Any]

    def load(self) -> Callable[..., Any]:
        return resolve_name(f"survtui.{self.code}") if isinstance(self.code, str) else self.code


@dataclass(frozen=True)
class Model(_Entry):
    outputs: Output
    settings: type[Method] = Method
    needs_truth: bool = False
    ignores_censoring: bool = False


@dataclass(frozen=True)
class Metric(_Entry):
    title: str
    needs: Output
    best: Literal["high", "low", "one"] | None
    needs_truth: bool = False
    timed: bool = False

    @property
    def needs_test_rows(self) -> bool:
        return self.needs is not Output.SUPPORT


_CURVES = Output.RISK | Output.SURVIVAL | Output.SPREAD | Output.TIME
_REGRESSION = _CURVES | Output.SUPPORT
_PROPORTIONAL = _REGRESSION | Output.HAZARD_RATIO

MODELS: dict[str, Model] = {
    "cox": Model("Cox regression by partial likelihood.", "methods.cox:fit", _PROPORTIONAL, Cox),
    "weibull": Model("Weibull regression by maximum likelihood.", "methods.aft:fit", _PROPORTIONAL),
    "exponential": Model("Exponential regression by maximum likelihood.", "methods.aft:fit", _PROPORTIONAL),
    "lognormal": Model("Log-normal accelerated failure time regression.", "methods.aft:fit", _REGRESSION),
    "loglogistic": Model("Log-logistic accelerated failure time regression.", "methods.aft:fit", _REGRESSION),
    "gamma": Model("Gamma accelerated failure time regression.", "methods.aft:fit", _REGRESSION),
    "sparse_cox": Model(
        "Best-subset Cox regression.", "methods.sparse:fit", _PROPORTIONAL | Output.SELECTION, SparseCox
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
    ),
    "kaplan_meier": Model("One curve for everyone: the floor.", "methods.kaplan_meier:fit", _CURVES & ~Output.SPREAD),
    "truth": Model(
        "The true risk and survival curve: the ceiling.", "methods.truth:fit", _REGRESSION, needs_truth=True
    ),
    "cox_draw": Model(
        "A random Weibull time around the Cox risk. It exists to reproduce the tables of Mokarram et al.",
        "methods.cox_draw:fit",
        Output.RISK | Output.TIME,
        _PartialLikelihood,
        needs_truth=True,
    ),
}

# Those that can be fitted to a file and summarised.
FIT_MODELS = ("cox", "sparse_cox", "weibull", "exponential", "lognormal", "loglogistic", "gamma", "kaplan_meier")

METRICS: dict[str, Metric] = {
    "harrell_c": Metric(
        "Share of comparable pairs that the risk puts in the right order.",
        "evaluate.concordance:harrell_c",
        "Harrell's C",
        Output.RISK,
        "high",
    ),
    "auc_median": Metric(
        "ROC area for an event by the median time. It reads uncensored times, which only a simulation has.",
        "evaluate.roc:auc_median",
        "AUC at the median",
        Output.RISK,
        "high",
        needs_truth=True,
    ),
    "uno_c": Metric(
        "Concordance for events up to the horizon, weighted for censoring.",
        "evaluate.concordance:uno_c",
        "Uno's C",
        Output.RISK,
        "high",
        timed=True,
    ),
    "auc_t": Metric(
        "ROC area for an event by the horizon, weighted for censoring.",
        "evaluate.roc:auc_t",
        "AUC at the horizon",
        Output.RISK,
        "high",
        timed=True,
    ),
    "brier": Metric(
        "Squared error of the predicted survival at the horizon, weighted for censoring.",
        "evaluate.accuracy:brier",
        "Brier score",
        Output.SURVIVAL,
        "low",
        timed=True,
    ),
    "ibs": Metric(
        "The Brier score averaged over the times up to the horizon.",
        "evaluate.accuracy:ibs",
        "Integrated Brier score",
        Output.SURVIVAL,
        "low",
        timed=True,
    ),
    "calibration_slope": Metric(
        "Cox coefficient of the predicted log cumulative hazard at the horizon. Below 1 means overfitting.",
        "evaluate.accuracy:calibration_slope",
        "Calibration slope",
        Output.SPREAD,
        "one",
        timed=True,
    ),
    "survival_error": Metric(
        "Squared distance from the true survival curve, averaged over the times up to the horizon.",
        "evaluate.accuracy:survival_error",
        "Survival curve error",
        Output.SURVIVAL,
        "low",
        needs_truth=True,
        timed=True,
    ),
    "rmse": Metric(
        "Root mean squared error of predicted against observed log time, censored or not.",
        "evaluate.accuracy:rmse",
        "RMSE of log time",
        Output.TIME,
        "low",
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
