"""Performance measures for estimates, with their Monte Carlo standard errors (Morris, White and Crowther, 2019)."""

import math

import numpy as np

from survtui.arrays import Z_95, Array

OWN = ("bias", "empse", "mse", "modelse", "relerror", "cover", "becover", "power")  # need no second method
TITLES = {
    "bias": "Bias",
    "cover": "Coverage of 95% intervals",
    "power": "Power, or type I error",
    "empse": "Empirical SE",
    "modelse": "Model-based SE",
    "relerror": "Error of the model-based SE (%)",
    "mse": "Mean squared error",
    "becover": "Bias-eliminated coverage",
    "relprec": "Gain in precision (%)",
}


def per_replicate(estimate: Array, se: Array, true: float) -> dict[str, Array]:
    """The measures that are plain means, as one value for each replicate."""
    failed = estimate * 0  # NaN where the fit failed
    valid = estimate[~np.isnan(estimate)]
    centre = valid.mean() if len(valid) else math.nan
    return {
        "bias": estimate - true,
        "mse": (estimate - true) ** 2,
        "cover": (abs(estimate - true) <= Z_95 * se) + failed,
        "becover": (abs(estimate - centre) <= Z_95 * se) + failed,
        "power": (abs(estimate) > Z_95 * se) + failed,
    }


def proportion(flags: Array) -> tuple[float, float]:
    share = float(flags.mean())
    return share, math.sqrt(share * (1 - share) / len(flags))


def measures(estimate: Array, se: Array, true: float) -> dict[str, tuple[float, float]]:
    """From the valid replicates only."""
    k = len(estimate)
    result = dict.fromkeys(OWN, (math.nan, math.nan))
    if not k:
        return result

    def spread(values: Array) -> float:
        return values.std(ddof=1) if k > 1 else np.float64(math.nan)

    each = per_replicate(estimate, se, true)
    with np.errstate(all="ignore"):
        empirical, model, unsteady = spread(estimate), np.sqrt((se**2).mean()), spread(se**2) ** 2
        half_df = np.float64(2 * (k - 1))
        ratio = model / empirical
        result["bias"] = each["bias"].mean(), empirical / math.sqrt(k)
        result["empse"] = empirical, empirical / np.sqrt(half_df)
        result["mse"] = each["mse"].mean(), spread(each["mse"]) / math.sqrt(k)
        result["modelse"] = model, np.sqrt(unsteady / (4 * k * model**2))
        result["relerror"] = (100 * (ratio - 1), 100 * ratio * np.sqrt(unsteady / (4 * k * model**4) + 1 / half_df))
    return result | {name: proportion(each[name]) for name in ("cover", "becover", "power")}


def relative_precision(estimate: Array, reference: Array) -> tuple[float, float]:
    if len(estimate) < 2:
        return math.nan, math.nan
    with np.errstate(all="ignore"):
        ratio, rho = reference.var() / estimate.var(), np.corrcoef(estimate, reference)[0, 1]
        return 100 * (ratio - 1), 200 * ratio * np.sqrt(np.maximum(0, 1 - rho**2) / (len(estimate) - 1))
