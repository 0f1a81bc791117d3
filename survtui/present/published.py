"""Published values, to stand beside a run's own."""

import math

import numpy as np

from survtui.core.columns import LABELS, Column
from survtui.results.scenario_groups import ScenarioGroup
from survtui.store.manifest import Manifest


class Published:
    """It is empty unless the study's table has the run's very factors."""

    def __init__(self, manifest: Manifest) -> None:
        self._values: dict[tuple[str, ...], dict[int, float]] = {}  # by a column's labels, and then by scenario
        table = manifest.published
        if not table or sorted(table["factors"]) != sorted(manifest.factors):
            return
        labels = [tuple(entry.get(name, "") for name in LABELS) for entry in table["series"]]
        order = [table["factors"].index(factor) for factor in manifest.factors]
        by_levels = {tuple(row[place] for place in order): row[len(order) :] for row in table["rows"]}
        for index, info in enumerate(manifest.scenarios):
            for own, value in zip(labels, by_levels.get(tuple(info.levels), ())):
                self._values.setdefault(own, {})[index] = value

    def __contains__(self, column: Column) -> bool:
        return column.labels in self._values

    def text(self, group: ScenarioGroup, column: Column) -> str:
        values = self._values[column.labels]
        mean = float(np.mean([values.get(scenario.index, math.nan) for scenario in group.scenarios]))
        return "–" if math.isnan(mean) else f"{mean:z.3f}"
