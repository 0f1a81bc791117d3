"""One replicate's data as a table."""

from collections.abc import Iterator, Sequence

import numpy as np

from survtui.arrays import Array
from survtui.results.csv_files import line, spreadsheet_safe
from survtui.simulate.intervals import as_intervals
from survtui.simulate.samples import Sample
from survtui.study.laws import Groups
from survtui.study.scenario import Scenario

_CELLS_AT_ONCE = 200_000


class SampleTable:
    """Causes are 1, 2, ... in `event`. Under cross-validation `split` is the fold that holds the row out."""

    def __init__(self, sample: Sample, scenario: Scenario) -> None:
        data = sample.data
        split = np.full(len(data), "train", object)
        for fold, (_, test) in enumerate(sample.splits, 1):
            split[test] = "test" if len(sample.splits) == 1 else f"fold {fold}"
        if scenario.changing:
            with np.errstate(all="ignore"):
                data = as_intervals(data, scenario)
            split = split[data.subject]
        self.rows = len(data)
        event = data.event if data.cause is None else data.cause
        latent = np.full(len(data), None) if data.latent is None else data.latent
        self._columns = [("time", data.time), ("event", event.astype(int))]
        self._columns += [*_covariates(data.values, scenario), ("latent_time", latent), ("split", split)]
        if data.entry is not None:
            self._columns.append(("entry", data.entry))
        if data.enrolled is not None:
            self._columns.append(("entry" if data.entry is None else "enrolled", data.enrolled))
        if data.subject is not None:
            self._columns.append(("id", data.subject + 1))
        self.headings = [heading for heading, _ in self._columns]

    def columns(self, part: slice) -> list[Sequence[object]]:
        return [column[part].tolist() for _, column in self._columns]


def _covariates(values: Array, scenario: Scenario) -> Iterator[tuple[str, Array]]:
    groups = {block.key for block in scenario.blocks if isinstance(block.settings, Groups)}
    for (name, levels), row in zip(scenario.variables.items(), values):
        if levels:
            yield name, np.array(levels, object)[row.astype(int) - 1]
        elif name in groups:
            yield name, row.astype(int)
        else:
            yield name, row


def as_csv(sample: Sample, scenario: Scenario) -> Iterator[str]:
    table = SampleTable(sample, scenario)
    yield line(*table.headings)
    step = max(_CELLS_AT_ONCE // len(table.headings), table.rows // 50, 1)
    for start in range(0, table.rows, step):
        texts = [
            map(repr, column)
            if isinstance(column[0], float | int)
            else map({c: spreadsheet_safe(c) for c in set(column)}.get, column)
            for column in table.columns(slice(start, start + step))
        ]
        yield "\n".join(map(",".join, zip(*texts))) + "\n"
