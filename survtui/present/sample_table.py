"""One replicate's data as a table."""

from collections.abc import Iterator, Sequence

import numpy as np

from survtui.core.design import Variables
from survtui.results.csv_files import line, spreadsheet_safe
from survtui.simulate.samples import Sample

_CELLS_AT_ONCE = 200_000


def headings(sample: Sample, variables: Variables) -> list[str]:
    """A trial also has each person's date of entry."""
    entry = [] if sample.data.enrolled is None else ["entry"]
    return ["time", "event", *variables, "latent_time", "split", *entry]


def columns(sample: Sample, variables: Variables, part: slice) -> list[Sequence[object]]:
    """Under cross-validation `split` is the fold that holds the row out."""
    split = np.full(len(sample.data.time), "train", object)
    for fold, (_, test) in enumerate(sample.splits, 1):
        split[test] = "test" if len(sample.splits) == 1 else f"fold {fold}"
    covariates = [
        [levels[int(code) - 1] for code in row] if levels else row.tolist()
        for levels, row in zip(variables.values(), sample.data.values[:, part])
    ]
    time = sample.data.time[part].tolist()
    latent = [None] * len(time) if sample.data.latent is None else sample.data.latent[part].tolist()
    entry = [] if sample.data.enrolled is None else [sample.data.enrolled[part].tolist()]
    return [time, sample.data.event[part].astype(int).tolist(), *covariates, latent, split[part].tolist(), *entry]


def as_csv(sample: Sample, variables: Variables) -> Iterator[str]:
    yield line(*headings(sample, variables))
    step = max(_CELLS_AT_ONCE // (len(variables) + 4), len(sample.data.time) // 50, 1)
    for start in range(0, len(sample.data.time), step):
        texts = [
            map(repr, column)
            if isinstance(column[0], float | int)
            else map({c: spreadsheet_safe(c) for c in set(column)}.get, column)
            for column in columns(sample, variables, slice(start, start + step))
        ]
        yield "\n".join(map(",".join, zip(*texts))) + "\n"
