"""The chi-squared law's upper tail. Importing SciPy for it would take longer than fitting a small file."""

import math


def chi_squared_p(statistic: float, df: int) -> float:
    """The tail for 0 or 1 degree of freedom, and a term for each two more."""
    if not df or math.isnan(statistic):
        return math.nan
    if not 0 < statistic < math.inf:
        return float(statistic <= 0)
    half = statistic / 2
    p = math.erfc(math.sqrt(half)) if df % 2 else 0.0
    for lower_df in range(df % 2, df, 2):
        p += math.exp(lower_df / 2 * math.log(half) - half - math.lgamma(lower_df / 2 + 1))
    return min(p, 1.0)
