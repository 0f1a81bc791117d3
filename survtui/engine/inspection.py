"""One replicate of a run, made again from its seed."""

from pathlib import Path

import numpy as np

from survtui import paths, text
from survtui.engine import preview
from survtui.engine.replicate import Replicator
from survtui.engine.setup import require_resumable, study_of
from survtui.errors import explain
from survtui.evaluate.roc import delong_notices, roc_points
from survtui.evaluate.scoring import Prediction
from survtui.methods.base import Outcomes
from survtui.methods.kaplan_meier import Curve
from survtui.present import sample_table
from survtui.present.plots import Line, Plot, survival_plot
from survtui.present.views import Inspected
from survtui.store.folder import RunFolder

_SHOWN_CELLS = 200_000


def _replicator(path: Path, scenario: int) -> Replicator:
    folder = RunFolder(path)
    study = study_of(folder)
    require_resumable(folder, study, "this replicate cannot be made again here")
    sampler = preview.sampler_of(study, scenario)
    return Replicator(sampler.scenario, study.seed, sampler.calibration)


def export_data(path: Path, scenario: int, replicate: int, to: Path) -> None:
    sampler = _replicator(path, scenario).sampler
    to.parent.mkdir(parents=True, exist_ok=True)
    with paths.AtomicFile(to, mode=0o600 if sampler.scenario.cohort else 0o666) as file:
        for piece in sample_table.as_csv(preview.draw(sampler, replicate), sampler.scenario.variables):
            file.write(piece)


def inspect(path: Path, scenario: int, replicate: int, fit: bool) -> Inspected:
    """Without `fit` only the data are made, for a replicate whose fits kill their process."""
    replicator = _replicator(path, scenario)
    sample, variables = preview.draw(replicator.sampler, replicate), replicator.scenario.variables
    columns = sample_table.columns(sample, variables, slice(max(20, _SHOWN_CELLS // (len(variables) + 4))))
    data = [
        [text.number(cell, 5) if cell is None or isinstance(cell, float) else str(cell) for cell in row]
        for row in zip(*columns)
    ]
    result = Inspected(
        f"{len(sample.time):,} rows, {int(sample.event.sum()):,} events, {1 - sample.event.mean():.0%} censored",
        [sample_table.headings(variables), *data],
        survival_plot({"all rows": Curve(Outcomes(sample.time, sample.event))}, with_band=True),
    )
    if not fit:
        result.notes.append("The worker died on this replicate, so its models are not fitted again here.")
        return result
    block = replicator.run(replicate - 1, 1)
    for column, series in enumerate(replicator.layout.columns):
        code = 0 if block.codes is None else block.codes[0, column]
        if series.method and series.stat != "selected":
            method = " vs ".join(filter(None, series[:2]))
            status, message = block.reasons[code - 1] if code else ("ok", "")
            value = text.number(block.values[0, :, column].mean(), 6)
            result.scores.append([method, f"{series.stat} {series.term}".strip(), value, status, message])
    with np.errstate(all="ignore"):
        fitted = replicator.predictions(sample, replicate)
        predictions = {label: each for label, each in fitted.items() if isinstance(each, Prediction)}
        _add_coefficients(result, replicator, predictions)
        if replicator.scenario.test_rows:
            _add_roc(result, replicator, predictions)
    if len(sample.splits) > 1:
        result.notes.append("Scores are means over the folds. Curves and coefficients are those of the first fold.")
    return result


def _add_coefficients(result: Inspected, replicator: Replicator, predictions: dict[str, Prediction]) -> None:
    for method in replicator.scenario.methods:
        if method.label in predictions:
            coefficients = predictions[method.label].fit.coefficients()
            scale = "log time" if coefficients and coefficients[0][0] == "intercept" else "log hazard"
            for term, value, error in coefficients:
                result.coefficients.append([method.label, term, text.number(value, 6), text.number(error), scale])


def _add_roc(result: Inspected, replicator: Replicator, predictions: dict[str, Prediction]) -> None:
    lines, placements, title = [Line("", np.array([0, 1]), np.array([0, 1]), is_guide=True)], {}, ""
    for label, prediction in predictions.items():
        held_out = prediction.held_out
        try:
            if held_out.truth:
                title, case, known = (
                    "an event by the median time",
                    held_out.early,
                    np.ones(len(prediction.risk), bool),
                )
                placements[label] = prediction.median_roc[1]
            else:
                test = held_out.test
                horizon = held_out.horizon if np.isfinite(held_out.horizon) else np.median(test.time[test.event])
                title, known = (
                    f"an event by time {horizon:g}, among rows known then",
                    test.event | (test.time > horizon),
                )
                case = test.time <= horizon
            lines.append(Line(label, *roc_points(prediction.risk[known], case[known])))
        except Exception as error:
            result.notes.append(f"{label} has no ROC curve: {explain(error)}.")
    for pair in replicator.scenario.evaluate.compare:
        if all(label in placements for label in pair) and "auc_median" in replicator.scenario.evaluate.metrics:
            result.notes += delong_notices({label: placements[label] for label in pair})
    result.roc = Plot(f"ROC curves for {title}", lines, "false positive rate", y_range=(0, 1))
