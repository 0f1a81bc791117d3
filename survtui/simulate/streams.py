"""Random streams, each named by what it is for and so independent of the order of the work."""

import hashlib
import struct
from typing import Any

import numpy as np

from survtui.core.expressions import Node
from survtui.study.numbers import PerRow
from survtui.study.scenario import Scenario
from survtui.study.settings import Table

_FOUR_WORDS = struct.Struct("<4Q")


class Stream:
    """One generator that is restarted under a name, which is far cheaper than making a new one."""

    def __init__(self) -> None:
        self._bits = np.random.SFC64(0)
        self._generator = np.random.Generator(self._bits)
        self._state: Any = self._bits.state

    def named(self, name: str) -> np.random.Generator:
        digest = hashlib.blake2b(name.encode(), digest_size=32).digest()
        self._state["state"]["state"] = _FOUR_WORDS.unpack(digest)
        self._bits.state = self._state
        return self._generator


class Streams:
    """As many streams as a batch has replicates."""

    def __init__(self) -> None:
        self._streams: list[Stream] = []

    def named(self, names: list[str]) -> list[np.random.Generator]:
        while len(self._streams) < len(names):
            self._streams.append(Stream())
        return [stream.named(name) for stream, name in zip(self._streams, names)]


def _settings(table: Table | None, *left_out: str) -> list[tuple[str, Any]]:
    # Defaults are left out, so that a setting added in a later version changes no stream.
    if table is None:
        return []
    fields = type(table).model_fields
    return sorted((key, _plain(value)) for key, value in table if key not in left_out and value != fields[key].default)


def _plain(value: Any) -> Any:
    if isinstance(value, PerRow):
        return _written(value.expression)
    if isinstance(value, list):
        return list(map(_plain, value))
    return value


def _written(node: Node | None) -> Any:
    return node and (node.value, *map(_written, node.operands))


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def population_key(scenario: Scenario) -> str:
    """Names the joint law of covariates, event times, entry times and unscaled censoring times."""
    blocks = [
        (b.names[0], _settings(b.settings, "expression", "latent"), _written(b.expression)) for b in scenario.blocks
    ]
    cohort = scenario.cohort and (list(scenario.cohort.variables), len(scenario.cohort.row_numbers))
    time = _settings(scenario.time, "risk"), _written(scenario.risk)
    parts: list[Any] = [cohort, blocks, time, scenario.censoring.law, _written(scenario.censoring_risk)]
    for cause in scenario.competing:
        parts.append((_settings(cause.settings, "risk"), _written(cause.risk)))
    if scenario.entry:
        parts.append(("entry", _written(scenario.entry)))
    return _digest(tuple(parts))


def data_key(scenario: Scenario, seed: int) -> str:
    """Names everything that a scenario's data depend on, and nothing else."""
    return _digest((seed, scenario.rows, population_key(scenario), _settings(scenario.censoring, "risk")))


def generator_fingerprint() -> str:
    """Changes if NumPy changes any of the draws that survtui uses."""
    rng = Stream().named("fingerprint")
    draws = (
        rng.random(8),
        rng.standard_normal(8),
        rng.standard_exponential(8),
        rng.standard_gamma(0.5, 8),
        rng.standard_gamma(2.5, 8),
        rng.integers(1000, size=8),
        rng.permutation(8),
    )
    return _digest(np.concatenate(draws).round(9).tolist())
