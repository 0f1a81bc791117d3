"""One score of each metric, given the predictions."""

import numpy as np
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sksurv import metrics as sksurv
from sksurv.util import Surv

from benchmarks.timing import against, best, cohort, heading, in_r, ours, rows_maker
from survtui.evaluate import accuracy, roc
from survtui.evaluate.scoring import HeldOut, Prediction
from survtui.numerics.curves import proportional_curves
from survtui.study.catalog import METRICS


class Given:
    """A proportional hazards model that is already fitted. Each side works out its curves in its own way."""

    def __init__(self, sign=1):
        self.sign = sign

    def risk(self, rows):
        return rows.x[0] if self.sign > 0 else np.sin(rows.x[0])

    def log_cumulative_hazard(self, rows, time):
        return rows.x[0]

    log_time = risk

    def survival(self, rows, times):
        return proportional_curves(np.exp(rows.x[0]), times)


class Truth:
    has_proportional_hazards = True

    def risk(self, values, start, end):
        return values[0] / 2

    def baseline_hazard(self, times):
        return times


def compare(n):
    x, time, event, setup = cohort(n, 1)
    fresh, risk, horizon = rows_maker(x, time, event), x[0], float(np.median(time[event]))
    outcomes, early, grid = Surv.from_arrays(event, time), time <= np.median(time), accuracy.time_grid(horizon)
    grid_inside = grid.clip(time.min() + 1e-9 * np.arange(len(grid)))

    def predictions(*fits):
        rows = fresh()
        held_out = HeldOut(rows.data, rows.data, horizon, Truth(), time)
        return [Prediction(fit, rows, held_out) for fit in fits]

    def delong():
        first, second = predictions(Given(), Given(-1))
        return roc.delong_test(first.median_roc[1], second.median_roc[1], first.held_out.early)

    def curves(times):
        return np.exp(np.outer(-np.exp(risk), times))

    curve = "roc(time <= median(time), {}, direction = '<', quiet = TRUE)"
    peers = {
        "harrell_c": {"R `concordancefit`": "concordancefit(y, x[, 1], reverse = TRUE, std.err = FALSE)"},
        "uno_c": {
            "R `concordancefit`": f"concordancefit(y, x[, 1], ymax = {horizon}, timewt = 'n/G2', std.err = FALSE)"
        },
        "auc_median": {"pROC": curve.format("x[, 1]"), "scikit-learn": lambda: roc_auc_score(early, risk)},
        "DeLong's test": {"pROC": f"roc.test({curve.format('x[, 1]')}, {curve.format('sin(x[, 1])')})"},
        "auc_t": {"scikit-survival": lambda: sksurv.cumulative_dynamic_auc(outcomes, outcomes, risk, [horizon])},
        "brier": {"scikit-survival": lambda: sksurv.brier_score(outcomes, outcomes, curves([horizon]), [horizon])},
        "ibs": {
            "scikit-survival": lambda: sksurv.integrated_brier_score(outcomes, outcomes, curves(grid), grid_inside)
        },
        "calibration_slope": {
            "R `glm.fit`": f"glm.fit(cbind(1, x), event & time <= {horizon}, family = binomial('cloglog'))"
        },
        "survival_error": {"NumPy": lambda: np.mean((curves(grid) - np.exp(np.outer(-np.exp(risk / 2), grid))) ** 2)},
        "risk_error": {"NumPy": lambda: np.var(risk - risk / 2)},
        "rmse": {"scikit-learn": lambda: root_mean_squared_error(np.log(time), risk)},
    }
    for name, jobs in peers.items():
        in_r_code = {peer: job for peer, job in jobs.items() if isinstance(job, str)}
        times = {peer: best(job) for peer, job in jobs.items() if callable(job)} | (
            in_r(setup, in_r_code) if in_r_code else {}
        )
        score = METRICS[name].load() if name in METRICS else None
        own = ours((lambda score=score: score(*predictions(Given()))) if score else delong)
        against(f"`{name}`" if score else name, f"{n:,}", own=own, peers=times)


def main():
    heading("Metric", "Rows", "survtui", "Fastest peer", "Times as fast")
    compare(250)
    compare(1_000_000)
