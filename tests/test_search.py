"""The search alone, on curves whose crossing is known."""

import math
from statistics import NormalDist

import numpy as np
import pytest

from survtui.core.readings import Reading, by_value
from survtui.engine.search import Scale, Search, expected_replicates

NORMAL = NormalDist()


def power(events):
    return NORMAL.cdf(math.sqrt(events) / 2 * math.log(1 / 0.7) - 1.96)


SCHOENFELD = (2 * (1.96 + NORMAL.inv_cdf(0.9)) / math.log(0.7)) ** 2


def shares(curve):
    def read(value, count, rng):
        share = rng.binomial(count, curve(value)) / count
        return Reading(value, share, math.sqrt(share * (1 - share) / count), count)

    return read


def means(curve, spread):
    def read(value, count, rng):
        error = spread(value) / math.sqrt(count)
        return Reading(value, rng.normal(curve(value), error), error, count)

    return read


def solve(scale, target, read, replicates=2000, seed=0):
    """The solution, and every reading."""
    search, rng, readings, latest = Search(scale, target, replicates).run(), np.random.default_rng(seed), [], None
    while True:
        try:
            probes = search.send(latest)
        except StopIteration as end:
            return end.value, readings
        latest = [read(*probe, rng) for probe in probes]
        readings += latest


@pytest.mark.parametrize(
    ("scale", "read", "answer"),
    [
        (Scale(150, 440, False), shares(power), SCHOENFELD),
        (Scale(10, 100_000, False), shares(power), SCHOENFELD),
        (Scale(100, 2000, False), means(lambda n: n / (n + 40), lambda n: 3 / math.sqrt(n)), 360),
        (Scale(-3, 2, False), means(lambda x: math.exp(-x), lambda x: 1), -math.log(0.9)),
    ],
    ids=["power", "a wide range", "curved", "falling"],
)
def test_the_interval_holds_the_answer_in_95_percent_of_seeds(scale, read, answer):
    solutions = [solve(scale, 0.9, read, 10_000, seed)[0] for seed in range(400)]
    covered = np.mean([each.lower <= answer <= each.upper for each in solutions])
    assert covered == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 400))
    values = np.array([each.value for each in solutions])
    assert abs(values.mean() - answer) < 0.2 * values.std()


def test_a_share_near_1_gets_the_replicates_that_it_needs():
    answer = (2 * (1.96 + NORMAL.inv_cdf(0.99)) / math.log(0.7)) ** 2
    solutions = [solve(Scale(50, 2000, False), 0.99, shares(power), 100, seed)[0] for seed in range(200)]
    covered = np.mean([each.lower <= answer <= each.upper for each in solutions])
    assert covered == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 200))
    assert solve(Scale(50, 2000, False), 1, shares(power))[0] is None


def test_most_replicates_are_spent_near_the_answer():
    _, readings = solve(Scale(10, 100_000, True), 0.9, shares(power), 20_000)
    spent = sum(each.replicates for each in readings)
    assert spent == pytest.approx(expected_replicates(20_000), rel=0.1)
    assert sum(each.replicates for each in readings if abs(each.value / SCHOENFELD - 1) < 0.1) > 0.75 * spent
    assert all(type(each.value) is int and 10 <= each.value <= 100_000 for each in readings)


@pytest.mark.parametrize(("low", "high"), [(1, 8), (3, 4), (0, 60)])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_whole_number_is_the_first_that_reaches_the_target(low, high, sign):
    solution, _ = solve(Scale(low, high, True), 0.5, shares(lambda k: NORMAL.cdf(sign * (k - 3.3) / 2)))
    assert solution[:3] == (4, 4, 4)


@pytest.mark.parametrize("target", [100, 217, 440])
def test_a_stat_without_noise_is_solved_exactly(target):
    solution, _ = solve(Scale(100, 440, True), target, means(float, lambda value: 0))
    assert solution[:3] == (target,) * 3


def test_a_jump_over_the_target_is_found():
    solution, _ = solve(Scale(0, 10, False), 0.5, shares(lambda x: 0.8 if x > 3.3 else 0.2))
    assert solution.value == pytest.approx(3.3, abs=0.002)


@pytest.mark.parametrize("target", [0.3, 0.99])
def test_a_target_out_of_reach_costs_only_the_ends(target):
    solution, readings = solve(Scale(150, 300, True), target, shares(power))
    assert solution is None
    assert list(by_value(readings)) == [150, 300]


def test_an_interval_that_runs_past_an_end_is_left_open_there():
    solutions = [solve(Scale(150, 335, True), 0.9, shares(power), seed=seed)[0] for seed in range(20)]
    found = [each for each in solutions if each]
    assert any(each.upper is None for each in found)
    assert all(each.lower <= each.value <= 335 for each in found)
