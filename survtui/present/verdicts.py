"""Which method is best, in a sentence."""

import math

from survtui import text
from survtui.evaluate.best import Lead, Ranking


def verdict(ranking: Ranking | None) -> str:
    if ranking is None:
        return ""
    second, lead = next(iter(ranking.leads.items()))
    if not math.isfinite(lead.margin):
        return "Too few replicates to name a best method."
    if ranking.is_clear:
        return f"{ranking.first} is best. It leads {second} by {_interval(lead)}."
    level = text.listing((other for other, each in ranking.leads.items() if not each.is_clear), 4)
    return f"No clear best: {ranking.first} cannot be told from {level}. It leads by {_interval(lead)}."


def _interval(lead: Lead) -> str:
    size, margin = lead
    digits = 3
    if margin:
        digits = max(0, min(6, math.ceil(0.9 - math.log10(margin))))
    return f"{size:.{digits}f} (95% interval {size - margin:.{digits}f} to {size + margin:.{digits}f})"
