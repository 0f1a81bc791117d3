"""Count the replicates that failed."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from survtui.arrays import Array
from survtui.results.scenario import ScenarioResults


def count_failures(scenarios: Iterable[ScenarioResults]) -> Counter[tuple[str, str]]:
    """By method and status. A replicate counts once for each method, under its first failure."""
    found: Counter[tuple[str, str]] = Counter()
    for scenario in scenarios:
        reasons = list(scenario.reasons)
        first_codes: dict[str, Array] = {}
        for column in scenario.layout.columns:
            codes = scenario.codes(column)
            if codes is not None and column.method and not column.versus:
                earlier = first_codes.get(column.method, codes)
                first_codes[column.method] = np.where(earlier > 0, earlier, codes)
        for method, codes in first_codes.items():
            for code, total in zip(*np.unique(codes[codes > 0], return_counts=True)):
                status, _ = reasons[code]
                found[method, status] += int(total)
    return found
