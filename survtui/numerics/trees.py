"""Survival trees: growing them, and dropping rows down them.

`x` is terms x rows, and a categorical term holds codes from 0. Training rows come in order of falling time, and every
split keeps that order, so a node's Nelson-Aalen curve takes one pass and nothing is ever sorted.
"""

import math
from typing import NamedTuple

import numpy as np

from survtui.arrays import Array
from survtui.numerics.jit import inner, kernel

LEAF = -1
_CUTS = 10  # tried for each term at a node
_UNIT = 2.0**30  # expected events are summed as whole numbers, so that no processor's rounding can change a split


class Trees(NamedTuple):
    """Every array but the first has one row for each tree."""

    level_starts: Array  # each term's first place in `level_ratios`, and the end; a numeric term has no places
    level_ratios: Array  # observed over expected events, by which a tree orders the levels
    term: Array  # that each node splits on, or LEAF
    cut: Array
    left: Array  # the child with the values up to the cut; the other child is the next node
    start: Array  # each node's part of `members`
    end: Array
    risk: Array  # of a leaf
    members: Array  # training rows
    jumps: Array  # what each member adds to its leaf's cumulative hazard


class Sample(NamedTuple):
    """The training rows."""

    x: Array
    time: Array
    event: Array
    later_events: Array  # the share of all events that come at the row's time or after it


class _Node(NamedTuple):
    """Working space, with an entry for each row of the node that is being split."""

    values: Array
    observed: Array
    expected: Array


@inner
def _random_below(state: Array, limit: int) -> int:
    """From the high bits of a linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return int(np.int64(((state[0] >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@inner
def _nelson_aalen(sample: Sample, members: Array, jumps: Array, node: _Node) -> int:
    """Fill in each member's jump, and its observed and expected events. Returns the number of events."""
    time, event = sample.time, sample.event
    at_risk, hazard, total = len(members), 0.0, 0
    while at_risk:
        first, now, events = at_risk, time[members[at_risk - 1]], 0
        while first and time[members[first - 1]] == now:
            first -= 1
            events += event[members[first]]
        jump = 1 / at_risk
        hazard += events * jump
        for i in range(first, at_risk):
            node.observed[i], node.expected[i] = event[members[i]], int(hazard * _UNIT)
            jumps[i] = node.observed[i] * jump
        at_risk, total = first, total + events
    return total


@inner
def _rate_levels(sample: Sample, members: Array, node: _Node, starts: Array, ratios: Array, expected: Array) -> None:
    """One event is added above and below, so that a rare or absent level lies near the average."""
    for place in range(len(ratios)):
        ratios[place], expected[place] = 1.0, 1.0
    for term in range(len(sample.x)):
        if starts[term] == starts[term + 1]:
            continue
        for i in range(len(members)):
            place = starts[term] + int(sample.x[term, members[i]])
            ratios[place] += node.observed[i]
            expected[place] += node.expected[i] / _UNIT
    for place in range(len(ratios)):
        ratios[place] /= expected[place]


@inner
def _value(trees: Trees, tree: int, term: int, raw: float) -> float:
    first = trees.level_starts[term]
    if first == trees.level_starts[term + 1]:
        return raw
    return trees.level_ratios[tree, first + int(raw)]


@inner
def _gather(trees: Trees, tree: int, term: int, x: Array, members: Array, values: Array) -> float:
    """Fill in the members' values. Returns the highest cut that parts them, or minus infinity if they are all equal."""
    highest = below_highest = -math.inf
    for i in range(len(members)):
        value = values[i] = _value(trees, tree, term, x[term, members[i]])
        if value != highest:
            below_highest = max(below_highest, min(value, highest))
            highest = max(highest, value)
    return below_highest


@inner
def _log_rank(node: _Node, size: int, events: int, cut: float, leaf: int) -> float:
    """Peto's form of the statistic, the sum of (O - E)^2 / E over both sides. It is 0 for a cut that is not allowed."""
    values, observed, expected = node
    rows = observed_left = expected_left = 0
    for i in range(size):
        is_left = int(values[i] <= cut)
        rows += is_left
        observed_left += observed[i] & -is_left
        expected_left += expected[i] & -is_left
    left = expected_left / _UNIT
    right = events - left
    if min(rows, size - rows) < leaf or min(left, right) <= 2 * size / _UNIT:
        return 0.0
    return (observed_left - left) ** 2 * events / (left * right)


@inner
def _partition(members: Array, values: Array, cut: float, spare: Array) -> tuple[int, float]:
    """Move the rows up to the cut to the front. Returns their number, and the middle of the gap after them."""
    left = right = 0
    above = math.inf
    for i in range(len(members)):
        members[left] = spare[right] = members[i]
        is_left = values[i] <= cut
        left += is_left
        right += not is_left
        above = min(above, math.inf if is_left else values[i])
    for i in range(right):
        members[left + i] = spare[i]
    middle = cut / 2 + above / 2
    return left, middle if cut <= middle < above else cut


@kernel
def grow(sample: Sample, in_bag: Array, leaf: int, features: int, state: Array, trees: Trees) -> None:
    """Fill `trees`, each from its row of `in_bag`. `state` holds the seed."""
    terms, rows = sample.x.shape
    node = _Node(np.empty(rows), np.empty(rows, np.int64), np.empty(rows, np.int64))
    spare, level_space = np.empty(rows, np.uint32), np.empty(trees.level_ratios.shape[1])
    shuffled = np.arange(terms)
    for tree in range(len(in_bag)):
        start, end, size = trees.start[tree], trees.end[tree], 0
        for row in range(rows):
            if in_bag[tree, row]:
                trees.members[tree, size] = row
                size += 1
        start[0], end[0] = 0, size
        at, nodes = 0, 1
        while at < nodes:
            members, jumps = trees.members[tree][start[at] : end[at]], trees.jumps[tree][start[at] : end[at]]
            size, events = len(members), _nelson_aalen(sample, members, jumps, node)
            if at == 0:
                _rate_levels(sample, members, node, trees.level_starts, trees.level_ratios[tree], level_space)

            best, best_term, best_cut, drawn, tried = 0.0, LEAF, 0.0, 0, 0
            while events and size >= 2 * leaf and tried < features and drawn < terms:
                other = drawn + _random_below(state, terms - drawn)
                term = shuffled[other]
                shuffled[other], shuffled[drawn] = shuffled[drawn], term
                drawn += 1
                highest_cut = _gather(trees, tree, term, sample.x, members, node.values)
                if highest_cut == -math.inf:
                    continue
                tried += 1
                for _ in range(_CUTS):
                    cut = min(node.values[_random_below(state, size)], highest_cut)
                    statistic = _log_rank(node, size, events, cut, leaf)
                    if statistic > best * (1 + 1e-6) + 1e-9:
                        best, best_term, best_cut = statistic, term, cut

            trees.term[tree, at] = best_term
            if best_term == LEAF:
                risk = 0.0
                for i in range(size):
                    risk += jumps[i] * sample.later_events[members[i]]
                trees.risk[tree, at] = risk
            else:
                _gather(trees, tree, best_term, sample.x, members, node.values)
                left, trees.cut[tree, at] = _partition(members, node.values, best_cut, spare)
                trees.left[tree, at] = nodes
                start[nodes], end[nodes] = start[at], start[at] + left
                start[nodes + 1], end[nodes + 1] = start[at] + left, end[at]
                nodes += 2
            at += 1


@inner
def _leaf_of(trees: Trees, tree: int, x: Array, row: int) -> int:
    terms, cuts, left = trees.term[tree], trees.cut[tree], trees.left[tree]
    at = 0
    while terms[at] != LEAF:
        term = terms[at]
        at = left[at] + (_value(trees, tree, term, x[term, row]) > cuts[at])
    return at


@kernel
def summed_risks(trees: Trees, chosen: Array, x: Array, skipped: Array) -> Array:
    """Each row's sum over the chosen trees. `skipped` is trees x rows, or empty."""
    sums = np.zeros(x.shape[1])
    for tree in chosen:
        for row in range(len(sums)):
            if not (len(skipped) and skipped[tree, row]):
                sums[row] += trees.risk[tree, _leaf_of(trees, tree, x, row)]
    return sums


@kernel
def add_jumps(trees: Trees, x: Array, columns: Array, sums: Array) -> None:
    """To each row of `sums` add the jumps of its leaves. A training row's jump goes to its entry of `columns`."""
    for tree in range(len(trees.term)):
        members, jumps = trees.members[tree], trees.jumps[tree]
        for row in range(x.shape[1]):
            at, own = _leaf_of(trees, tree, x, row), sums[row]
            for i in range(trees.start[tree, at], trees.end[tree, at]):
                own[columns[members[i]]] += jumps[i]
