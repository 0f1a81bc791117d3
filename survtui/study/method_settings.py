"""The settings of a method: those that all have, and each model's own."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from survtui import limits
from survtui.core.features import Feature
from survtui.errors import StudyError
from survtui.study.settings import REQUIRED, Expression, Table, setting
from survtui.text import unknown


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


class PartialLikelihood(Method):
    ties: Literal["efron", "breslow"] = setting(
        "efron", "How tied event times are handled.", label="Tied times", rare=True
    )


FIRTH_NEEDS_PLAIN_ROWS = "firth cannot be used with weights or clusters, because its profile intervals would be wrong"


class Cox(PartialLikelihood):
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


class LassoCox(PartialLikelihood):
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


class SparseCox(PartialLikelihood):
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


class DeepSurv(PartialLikelihood):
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
