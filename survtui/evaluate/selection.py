"""How a model's covariates compare with those that the true risk uses."""

from survtui.errors import Failure
from survtui.evaluate.scoring import Prediction


def _true_support(prediction: Prediction) -> frozenset[str]:
    assert prediction.held_out.truth
    return prediction.held_out.truth.support


def exact_support(prediction: Prediction) -> float:
    return float(prediction.support == _true_support(prediction))


def support_size(prediction: Prediction) -> float:
    return float(len(prediction.support))


def support_recall(prediction: Prediction) -> float:
    true = _true_support(prediction)
    if not true:
        raise Failure("undefined", "no covariate matters, so there is nothing to recall")
    return len(prediction.support & true) / len(true)


def support_fdr(prediction: Prediction) -> float:
    return len(prediction.support - _true_support(prediction)) / max(1, len(prediction.support))
