"""Which method is best, and how the pairs in `compare` stand, in sentences."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from survtui import text
from survtui.evaluate.best import FEWEST_TO_JUDGE, Lead, Ranking
from survtui.evaluate.means import t_quantile
from survtui.present.regions import Levels, where_in_words
from survtui.results.summary import Summary

_UNCLEAR = "cannot be told from"


class Pair(NamedTuple):
    """Two methods in one scenario, ranked on the replicates in which both succeeded."""

    method: str
    versus: str
    ranking: Ranking
    ideal: float | None

    @property
    def lead(self) -> Lead:
        return next(iter(self.ranking.leads.values()))

    @property
    def relation(self) -> str:
        if not self.ranking.is_clear:
            return _UNCLEAR
        ahead, behind = "leads", "trails"
        if self.ideal is None:
            ahead, behind = "is above", "is below"
        elif math.isfinite(self.ideal):
            ahead, behind = f"is nearer {self.ideal:g} than", f"is further from {self.ideal:g} than"
        return ahead if self.ranking.first == self.method else behind


def verdict(ranking: Ranking | None, pairs: Sequence[Pair] = ()) -> str:
    """The pairs come first, because they are what the study asks about."""
    judged = [pair for pair in pairs if pair.ranking.has_enough_replicates]
    if not judged:
        return _on_best(ranking, with_lead=True)
    clauses: list[str] = []
    level: dict[str, list[str]] = {}  # by rival, the methods that cannot be told from it
    for pair in judged:
        if pair.ranking.is_clear:
            name = "" if clauses else "95% interval "
            clauses.append(f"{pair.method} {pair.relation} {pair.versus} by {_interval(pair.lead, name)}")
        else:
            level.setdefault(pair.versus, []).append(pair.method)
    rivals: dict[str, list[str]] = {}
    for versus, methods in level.items():
        rivals.setdefault(text.joined(methods), []).append(versus)
    clauses += [f"{methods} {_UNCLEAR} {text.joined(own, word='or')}" for methods, own in rivals.items()]
    sentences = [f"{'; '.join(clauses)}.", _on_best(ranking, with_lead=False)]
    if not any(pair.ranking.is_clear for pair in judged):
        widest = max(judged, key=lambda pair: pair.lead.size)
        sentences.append(f"The {'gap' if len(judged) == 1 else 'widest gap'} is {_interval(widest.lead)}.")
    if left_out := max(pair.ranking.left_out for pair in judged):
        sentences.append(f"Failures leave up to {text.count(left_out, 'replicate')} out of a pair.")
    return " ".join(filter(None, sentences))


def tally(rankings: list[Ranking], pairs: dict[Levels, list[Pair]], factors: list[str]) -> str:
    """A line for each pair, and one on the best. `rankings` are of the scenarios that can have a best method."""
    relations: dict[tuple[str, str], dict[Levels, str]] = {}
    for levels, own in pairs.items():
        for pair in own:
            if pair.ranking.has_enough_replicates:
                relations.setdefault((pair.method, pair.versus), {})[levels] = pair.relation
    lines = [" ".join(_on_pair(*names, found, list(pairs), factors)) for names, found in relations.items()]
    sentences = []
    judged = [ranking for ranking in rankings if ranking.has_enough_replicates]
    if wins := Counter(ranking.first for ranking in judged if ranking.is_clear).most_common():
        winners = text.joined([f"{method} in {count:,}" for method, count in wins])
        sentences.append(f"Of {text.count(len(judged), 'scenario')}, the clear best is {winners}.")
    elif judged and len(judged) == len(rankings):
        sentences.append("No scenario has a clear best method.")
    short_of_pairs = sum(not all(pair.ranking.has_enough_replicates for pair in own) for own in pairs.values())
    if short := max(len(rankings) - len(judged), short_of_pairs):
        where = text.count(short, "scenario")
        sentences.append(f"Too few replicates to compare the methods in {where}: it takes {FEWEST_TO_JUDGE}.")
    return "\n".join([*lines, " ".join(sentences)]).strip()


def _on_pair(
    method: str, versus: str, relations: dict[Levels, str], scenarios: list[Levels], factors: list[str]
) -> Iterator[str]:
    """How often each relation holds, and then where the clear ones do."""
    counts = Counter(relations.values())
    (commonest, most), *rest = counts.most_common()
    clauses = [f"{method} {commonest} {versus} in {most:,} of {text.count(len(relations), 'scenario')}"]
    clauses += [f"{relation} it in {count:,}" for relation, count in rest]
    yield f"{text.joined(clauses)}."
    for relation, count in counts.most_common():
        if relation != _UNCLEAR and count < len(scenarios):
            chosen = [levels for levels, own in relations.items() if own == relation]
            yield f"It {relation} {versus} {where_in_words(chosen, scenarios, factors)}."


def on_precision(gains: dict[tuple[str, str], Summary]) -> str:
    """From each pair's gain in precision, in per cent."""
    clauses = []
    for (method, versus), gain in gains.items():
        if abs(gain.est) > max(1e-9, t_quantile(gain.n_ok - 1) * gain.error):
            way = "more" if gain.est > 0 else "less"
            clauses.append(f"{method} is {abs(gain.est):.1f}% (±{gain.error:.1f}) {way} precise than {versus}")
        else:
            clauses.append(f"{method} and {versus} do not clearly differ in precision")
    return f"{'; '.join(clauses)}." if clauses else ""


def _on_best(ranking: Ranking | None, with_lead: bool) -> str:
    if ranking is None:
        return ""
    if ranking.unscored:
        return f"No method can be named best: {text.listing(ranking.unscored, 4)} failed in every replicate."
    if not ranking.leads or not ranking.has_enough_replicates:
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
    if not with_lead:
        return "No clear best." if unclear else opening
    sentence = f"{opening} It leads {rival} by {_interval(ranking.leads[rival])}"
    if ranking.left_out:
        return f"{sentence}, without the {text.count(ranking.left_out, 'replicate')} in which a method failed."
    return f"{sentence}."


def _interval(lead: Lead, name: str = "95% interval ") -> str:
    size, margin = lead
    digits = 3
    if margin:
        digits = max(0, min(6, math.ceil(0.9 - math.log10(margin))))
    return f"{size:z.{digits}f} ({name}{size - margin:z.{digits}f} to {size + margin:z.{digits}f})"
