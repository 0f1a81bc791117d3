import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from support import outcomes

from survtui.numerics import elementary, lanes, network
from survtui.numerics.partial_likelihood import WORK_ROWS, cox_problem, local_model
from survtui.numerics.risk_sets import RiskSets


def applied(function, values):
    return numba.njit(lambda values: np.array([function(value) for value in values]))(values)


def test_elementary_functions_match_libm():
    x = np.random.default_rng(0).uniform(-700, 700, 5000) * np.logspace(-6, 0, 5000)
    np.testing.assert_allclose(applied(elementary.exp, x), np.exp(x), rtol=5e-16)
    np.testing.assert_allclose(applied(elementary.log, np.exp(x)), np.log(np.exp(x)), rtol=6e-16, atol=1e-17)


def test_lanes_do_what_plain_numbers_do():
    @numba.njit
    def in_lanes(table):
        x = lanes.load(table, 0, 1)
        lanes.store(table, 1, 1, lanes.logistic(x))
        return lanes.total(2 - x * x / 3 + lanes.filled(0.5))

    for reach in (1, 20, 700):
        table = np.zeros((2, lanes.LANES + 2), np.float32)
        table[0] = np.random.default_rng(0).uniform(-reach, reach, lanes.LANES + 2)
        x = table[0, 1:-1].astype(float)
        assert in_lanes(table) == pytest.approx(np.sum(2.5 - x * x / 3), rel=1e-5)
        np.testing.assert_allclose(table[1], [0, *(1 / (1 + np.exp(-x))), 0], atol=2e-6)


def written_out_likelihood(eta, time, event, efron):
    total = 0.0
    for moment in np.unique(time[event]):
        dying, at_risk = event & (time == moment), np.exp(eta[time >= moment]).sum()
        shares = efron * np.arange(dying.sum()) / dying.sum()
        total += eta[dying].sum() - np.log(at_risk - shares * np.exp(eta[dying]).sum()).sum()
    return total


def slopes(function, at, step=1e-5):
    return np.array([(function(at + shift) - function(at - shift)) / (2 * step) for shift in step * np.eye(len(at))])


@pytest.mark.parametrize("seed", range(12))
def test_partial_likelihood_and_its_derivatives(seed):
    rng = np.random.default_rng(seed)
    n, p, efron = rng.integers(5, 60), rng.integers(1, 7), float(seed % 2)
    time, event = rng.integers(0, rng.integers(2, 40), n).astype(float), rng.random(n) < 0.7
    x, beta, data = rng.normal(size=(p, n)), rng.normal(size=p) / 2, outcomes(time, event)

    def model(at):
        gradient, information = np.zeros(p), np.zeros((p, p))
        problem = cox_problem(np.ascontiguousarray(x[:, data.order]), data.risk_sets, efron)
        return local_model(problem, at, gradient, information), gradient, information

    value, gradient, information = model(beta)
    assert value == pytest.approx(written_out_likelihood(beta @ x, time, event, efron), rel=1e-12)
    np.testing.assert_allclose(gradient, slopes(lambda at: model(at)[0], beta), atol=1e-7)
    np.testing.assert_allclose(information, np.tril(-slopes(lambda at: model(at)[1], beta)), atol=1e-7)


@pytest.mark.parametrize("loss", ["squared error", "cox"])
def test_network_loss_and_gradient(loss):
    rng = np.random.default_rng(1)
    x, target, hidden = rng.normal(size=(4, 70)), rng.random(70), 3
    timeline = outcomes(rng.integers(1, 20, 70), rng.random(70) < 0.7).timeline
    weights, decay = rng.uniform(-0.7, 0.7, hidden * 6 + 1), np.full(hidden * 6 + 1, 0.1, np.float32)

    def written_out(w):
        inputs = w[: hidden * 5].reshape(hidden, 5) @ np.vstack([np.ones(70), x])
        units = np.tanh(inputs) if loss == "cox" else 1 / (1 + np.exp(-inputs))
        output = w[hidden * 5] + w[hidden * 5 + 1 :] @ units
        if loss == "cox":
            return 0.1 * w @ w - written_out_likelihood(output, timeline.time, timeline.event > 0, 1)
        return 0.1 * w @ w + ((1 / (1 + np.exp(-output)) - target) ** 2).sum()

    if loss == "cox":
        evaluate = network._penalised(network._cox_loss, network.TANH)
        outcome = (
            RiskSets(timeline.event, timeline.event, timeline.ties),
            1.0,
            np.empty((WORK_ROWS, 70)),
            np.zeros(71),
        )
    else:
        evaluate = network._penalised(network._squared_error, network.LOGISTIC)
        outcome = None
    gradient = np.zeros(len(weights), np.float32)

    @numba.njit
    def call(x, outcome, weights, out):
        layers = network._layers(x, hidden)
        layers[2][network._TARGET, :70] = target
        return evaluate((layers, outcome, decay.copy()), weights, out)

    assert call(x, outcome, weights.astype(np.float32), gradient) == pytest.approx(written_out(weights), rel=1e-5)
    np.testing.assert_allclose(gradient, slopes(written_out, weights), atol=2e-4)


def test_a_damaged_cache_is_compiled_again_and_a_whole_one_is_not(tmp_path):
    script = (
        "import numpy as np\n"
        "from survtui.numerics import jit, linear\n"
        "jit.when_compiling(lambda: print('compiling'))\n"
        "print(linear.linear_predictor(np.ones((2, 1)), np.zeros(2), np.array([1.0, 2.0])))"
    )

    def printed():
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
        return set(done.stdout.split())

    assert printed() == {"compiling", "[3.]"}
    damages = {"*.nbi": lambda content: b"", "*.nbc": lambda content: content[:500] + bytes(500) + content[1000:]}
    for pattern, damage in damages.items():
        (path,) = tmp_path.rglob(pattern)
        path.write_bytes(damage(path.read_bytes()))
        assert printed() == {"compiling", "[3.]"}
    assert printed() == {"[3.]"}


def test_kernels_share_no_function_with_other_compiled_code(tmp_path):
    script = """
from survtui.numerics.ranks import dense_ranks
import numpy as np
dense_ranks(np.zeros(3), np.arange(3))
(compiled,) = dense_ranks.overloads.values()
print(*(f.name for f in compiled.library.get_defined_functions() if f.linkage.name != "private"))
"""
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    names = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stdout
    assert names and all("dense_ranks" in name or name.startswith("NRT_") for name in names.split())
