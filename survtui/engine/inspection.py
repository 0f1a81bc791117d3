"""What the app shows of one replicate: its data, scores, coefficients and curves."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from survtui import text
from survtui.core.columns import Kind
from survtui.core.fits import Summarises
from survtui.engine import preview, provenance
from survtui.engine.recreate import replicator_of
from survtui.engine.replicate import Replicator
from survtui.engine.roc_view import roc_view
from survtui.engine.setup import study_of
from survtui.errors import Failure
from survtui.evaluate.fits import Fits
from survtui.methods.kaplan_meier import Curve
from survtui.present import sample_table
from survtui.present.plots import survival_plot
from survtui.present.views import Inspected
from survtui.simulate.samples import Sample
from survtui.store.folder import RunFolder
from survtui.study.scenario import Scenario

_SHOWN_CELLS = 200_000


def inspect(path: Path, scenario: int, replicate: int, fit: bool) -> Inspected:
    """Without `fit` only the data are made, for a replicate whose fits kill their process."""
    folder = RunFolder(path)
    study = study_of(folder)
    replicator = replicator_of(folder, study, scenario)
    sample = preview.draw(replicator.source, replicate)
    data = sample.data
    result = Inspected(
        f"{len(data):,} rows, {data.events:,} events, {1 - (data.event | data.competed).mean():.0%} censored",
        _data_table(sample, replicator.scenario),
        survival_plot({"all rows": Curve(data)}, with_band=True),
    )
    if not fit:
        result.notes.append("The worker died on this replicate, so its models are not fitted again here.")
        return result
    if folder.read_manifest().numerics != provenance.numerics(study):
        result.notes.append("The run was made by another version of the methods, so its own scores may differ.")
    result.scores += _scores(replicator, replicate)
    with np.errstate(all="ignore"):
        fits = Fits(replicator.fitter, replicator.source.draw(range(replicate, replicate + 1)), fold=0)
        result.coefficients += _coefficients(_of_each_method(replicator, fits.on_all_rows))
        if replicator.scenario.test_rows or replicator.scenario.further_rows:
            result.roc, notes = roc_view(replicator.scenario, _of_each_method(replicator, fits.prediction))
            result.notes += notes
    if len(sample.splits) > 1:
        result.notes.append("Scores are means over the folds. Curves and coefficients are those of the first fold.")
    return result


def _data_table(sample: Sample, scenario: Scenario) -> list[list[str]]:
    def shown(cell: object) -> str:
        if cell is None or isinstance(cell, float):
            return text.number(cell, 5)
        return str(cell)

    table = sample_table.SampleTable(sample, scenario)
    columns = table.columns(slice(max(20, _SHOWN_CELLS // len(table.headings))))
    return [table.headings, *(list(map(shown, row)) for row in zip(*columns))]


def _scores(replicator: Replicator, replicate: int) -> list[list[str]]:
    block, rows = replicator.run(replicate - 1, 1), []
    for place, column in enumerate(replicator.layout.columns):
        if column.kind in (Kind.CENSORED, Kind.SELECTION):
            continue
        status, message = "ok", ""
        if block.codes is not None and block.codes[0, place]:
            status, message = block.reasons[block.codes[0, place] - 1]
        method = " vs ".join(filter(None, [column.method, column.versus]))
        stat = "estimate" if (column.kind, column.stat) == (Kind.ESTIMATE, "value") else column.stat
        value = text.number(block.values[0, :, place].mean(), 6)
        rows.append([method, f"{stat} {column.term}".strip(), value, status, message])
    return rows


def _of_each_method(replicator: Replicator, ask: Callable[[int, str], Any]) -> dict[str, Any]:
    """Those that fail are left out."""
    answers = {}
    for method in replicator.scenario.methods:
        with suppress(Failure):
            answers[method.label] = ask(0, method.label)
    return answers


def _coefficients(fits: dict[str, Any]) -> list[list[str]]:
    rows = []
    for label, fit in fits.items():
        if isinstance(fit, Summarises):
            summary = fit.summary()
            for term, found in summary.coefficients.items():
                rows.append(
                    [label, term, text.number(found.value, 6), text.number(found.se), summary.coefficient_scale]
                )
    return rows
