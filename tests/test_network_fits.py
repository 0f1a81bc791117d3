"""Each network predicts what a direct minimisation of its documented loss and penalty predicts.

One hidden unit leaves a single best fit, so the starting weights do not matter.
"""

import numpy as np
import pytest
from outputs import PROBE, PROBED_ROWS, finished_run, probed, probes
from scipy import optimize, special

NETWORKS = {
    "ann": {"model": "ann", "hidden": 1},
    "ann_light": {"model": "ann", "hidden": 1, "decay": 0.01},
    "deepsurv": {"model": "deepsurv", "hidden": 1},
    "deepsurv_light": {"model": "deepsurv", "hidden": 1, "decay": 2},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    changes = {
        "replicates": 1,
        "data": {"n": 10 * PROBED_ROWS, "test": 0.1},
        "time.risk": "3*(x > 0.7) - 0.5*z",  # a step off the centre, which needs the hidden unit's bias
        "methods": NETWORKS,
        "evaluate.metrics": probes("risk"),
    }
    return finished_run(tmp_path_factory, changes, PROBE)


@pytest.fixture(scope="module")
def sample(run):
    """The training rows, and the inputs of the training and test rows in the training rows' standard units."""
    train, test = run.first_sample()
    inputs = train[["x", "z"]]
    return train, *(((rows[["x", "z"]] - inputs.mean()) / inputs.std()).to_numpy() for rows in (train, test))


def output(weights, inputs, activation):
    hidden_bias, *incoming, output_bias, outgoing = weights
    return output_bias + outgoing * activation(hidden_bias + inputs @ incoming)


def best_weights(loss):
    starts = np.random.default_rng(0).normal(size=(4, 5))
    return min((optimize.minimize(loss, start) for start in starts), key=lambda found: found.fun).x


@pytest.mark.parametrize(("method", "decay"), [("ann", 0.03), ("ann_light", 0.01)])
def test_ann_penalises_every_squared_weight(run, sample, method, decay):
    train, inputs, test_inputs = sample
    log_time = np.log(train.time.to_numpy())
    target = (log_time - log_time.min()) / np.ptp(log_time)

    def loss(weights):
        errors = special.expit(output(weights, inputs, special.expit)) - target
        return np.sum(errors**2) + decay * np.sum(weights**2)

    expected = -output(best_weights(loss), test_inputs, special.expit)
    np.testing.assert_allclose(probed(run, method, "risk"), expected, atol=0.002)


@pytest.mark.parametrize(("method", "decay"), [("deepsurv", 7), ("deepsurv_light", 2)])
def test_deepsurv_penalises_squared_weights_and_a_twentieth_of_the_hidden_bias(run, sample, method, decay):
    train, inputs, test_inputs = sample
    time, event = train.time.to_numpy(), train.event.to_numpy() == 1
    at_risk = time >= time[event, None]

    def loss(weights):
        risk = output(weights, inputs, np.tanh)
        log_likelihood = np.sum(risk[event] - np.log(at_risk @ np.exp(risk)))
        return -log_likelihood + decay * (weights[0] ** 2 / 20 + np.sum(weights[1:] ** 2))

    expected = output(best_weights(loss), test_inputs, np.tanh)
    np.testing.assert_allclose(probed(run, method, "risk"), expected, atol=0.002)
