"""Which method is best, in a sentence."""

import math

from survtui import text
from survtui.evaluate.best import Lead, Ranking


def verdict(ranking: Ranking | None) -> str:
    if ranking is None:
        return ""
    if ranking.unscored:
        return f"No method can be named best: {text.listing(ranking.unscored, 4)} failed in every replicate."
    if not ranking.leads or not all(math.isfinite(lead.margin) for lead in ranking.leads.values()):
        return "Too few replicates to name a best method."
    if ranking.is_unreliable:
        return f"No clear best: {ranking.first} fails too often, and comes first only where it did not fail."
    unclear = [other for other, lead in ranking.leads.items() if not lead.is_clear]
    if unclear:
        rival = unclear[0]
        opening = f"No clear best: {ranking.first} cannot be told from {text.listing(unclear, 4)}."
    else:
        rival = next(iter(ranking.leads))
        opening = f"{ranking.first} is best."
    sentence = f"{opening} It leads {rival} by {_interval(ranking.leads[rival])}"
    if ranking.left_out:
        return f"{sentence}, without the {text.count(ranking.left_out, 'replicate')} in which a method failed."
    return f"{sentence}."


def _interval(lead: Lead) -> str:
    size, margin = lead
    digits = 3
    if margin:
        digits = max(0, min(6, math.ceil(0.9 - math.log10(margin))))
    return f"{size:z.{digits}f} (95% interval {size - margin:z.{digits}f} to {size + margin:z.{digits}f})"
