"""The two networks: `ann`, fitted to observed time, and `deepsurv`, fitted by the partial likelihood."""

import math

import numpy as np

from survtui.arrays import Array
from survtui.core.fits import Context, Fit
from survtui.core.rows import Rows
from survtui.errors import Failure, UnfitData
from survtui.methods.proportional import ProportionalHazards, efron_weight
from survtui.numerics.network import LOGISTIC, TANH, network_output, train_on_survival, train_on_target
from survtui.study.method_settings import Ann, DeepSurv

_BIAS_PENALTY = 0.05  # tanh is odd, so only its biases let it learn a bump or a square
_AUTO_SIZES = range(1, 11)
_VALIDATION_SHARE = 0.25
# Training ends once five steps together gain less than this share of the loss.
_ANN_TOLERANCE = 1e-4
_DEEPSURV_TOLERANCE = 2e-6


def _start_weights(rng: np.random.Generator, inputs: int, hidden: int, reach: float) -> Array:
    return rng.uniform(-reach, reach, hidden * (inputs + 2) + 1).astype(np.float32)


def _require_finite(loss: float) -> float:
    if not math.isfinite(loss):
        raise Failure("not_converged", "the network's loss is not finite")
    return loss


class AnnFit(Fit):
    def __init__(self, train: Rows, hidden: int, settings: Ann, rng: np.random.Generator) -> None:
        super().__init__(train)
        x, self._centre, self._spread = train.standardised
        log_time = train.data.log_time
        if log_time[-1] == -np.inf:
            raise UnfitData("time_zero", "a time of zero has no log time, so ann cannot fit it")
        self.hidden = hidden
        self._low = log_time[-1]
        self._range = log_time[0] - log_time[-1]
        if not self._range > 0:
            raise UnfitData("no_events", "every training row has the same time")
        self.weights = _start_weights(rng, len(x), hidden, 0.7)
        target = (log_time - self._low) / self._range
        decay = np.full(len(self.weights), settings.decay, np.float32)
        self.loss = _require_finite(
            train_on_target(x, target, hidden, self.weights, decay, settings.iterations, _ANN_TOLERANCE)
        )

    def risk(self, rows: Rows) -> Array:
        return -network_output(rows.x, self._centre, self._spread, self.hidden, LOGISTIC, self.weights)

    def log_time(self, rows: Rows) -> Array:
        return self._low + self._range / (1 + np.exp(self.risk(rows)))


def fit_ann(train: Rows, settings: Ann, context: Context) -> AnnFit:
    rng = context.random()
    hidden = _best_size(train, settings, rng) if settings.hidden == "auto" else settings.hidden
    return AnnFit(train, hidden, settings, rng)


def _best_size(train: Rows, settings: Ann, rng: np.random.Generator) -> int:
    shuffled = rng.permutation(len(train))
    cut = math.ceil(_VALIDATION_SHARE * len(shuffled))
    validation, rest = train.take(shuffled[:cut]), train.take(shuffled[cut:])
    observed = np.log(validation.data.time)

    def error(hidden: int) -> float:
        return float(np.mean((AnnFit(rest, hidden, settings, rng).log_time(validation) - observed) ** 2))

    return min(_AUTO_SIZES, key=error)


class DeepSurvFit(ProportionalHazards):
    def __init__(self, train: Rows, settings: DeepSurv, context: Context) -> None:
        super().__init__(train)
        train.data.require_events()
        self._x, self._centre, self._spread = train.standardised
        self.hidden, self.efron = settings.hidden, efron_weight(settings.ties)
        # Small enough that no unit starts saturated, however many inputs it has.
        self.weights = _start_weights(context.random(), len(self._x), self.hidden, 1 / math.sqrt(len(self._x) + 1))
        decay = np.full(len(self.weights), settings.decay, np.float32)
        per_unit = len(self._x) + 1
        biases = slice(0, self.hidden * per_unit, per_unit)
        self.weights[biases] = np.linspace(-1, 1, self.hidden)
        decay[biases] *= _BIAS_PENALTY
        self.risk_sets = train.data.risk_sets
        outcome = (self.risk_sets, self.efron)
        self.loss = _require_finite(
            train_on_survival(
                self._x, outcome, self.hidden, self.weights, decay, settings.iterations, _DEEPSURV_TOLERANCE
            )
        )

    def risk(self, rows: Rows) -> Array:
        return network_output(rows.x, self._centre, self._spread, self.hidden, TANH, self.weights)

    def training_risk(self) -> Array:
        columns = len(self._x)
        return network_output(self._x, np.zeros(columns), np.ones(columns), self.hidden, TANH, self.weights)


fit_deepsurv = DeepSurvFit
