"""An estimand in words, with what a reader needs to know to judge a method against it."""

from collections.abc import Iterator

from survtui.core.estimates import CURVE_MEASURES, Estimand
from survtui.study.catalog import Output
from survtui.study.numbers import covariates_in
from survtui.study.scenario import ResolvedMethod, Scenario, WantedTruth
from survtui.study.support import Support
from survtui.text import listing

_UNDER_COMPETING = {"log_hr": "cause-specific", "survival": "free of every cause", "rmst": "free of every cause"}


def _is_conditional(estimand: Estimand) -> bool:
    return estimand.measure not in CURVE_MEASURES and not estimand.marginal


def _is_typed_ratio(wanted: WantedTruth) -> bool:
    """Its value may be the conditional one or the marginal one."""
    return wanted.is_checked and wanted.typed is not None


def meaning_of(scenario: Scenario, wanted: WantedTruth) -> str:
    if _is_typed_ratio(wanted):
        return f"the log hazard ratio of {wanted.estimand.of}"
    parts = [wanted.estimand.describe()]
    if wanted.estimand.cause:
        parts.append(f"for the cause {wanted.estimand.cause}")
    if scenario.competing and wanted.estimand.measure in _UNDER_COMPETING:
        parts.append(_UNDER_COMPETING[wanted.estimand.measure])
    if scenario.entry and wanted.estimand.measure in CURVE_MEASURES:
        parts.append("counting those who leave before their entry")
    if _is_conditional(wanted.estimand):
        parts += _conditions(scenario.with_main_cause(wanted.estimand.cause), str(wanted.estimand.of))
    return ", ".join(parts)


def _conditions(scenario: Scenario, term: str) -> Iterator[str]:
    """What a conditional effect is given, beyond the covariates that a model can see."""
    assert scenario.time
    needed = scenario.with_changing_named(scenario.risk).names() | covariates_in(scenario.time)
    carriers = {term}
    for block in reversed(scenario.blocks):
        if block.expression and block.key in needed and not block.is_changing:
            needed |= block.parents()
    for block in scenario.blocks:
        if block.expression and block.key in needed and block.parents() & carriers:
            carriers.add(block.key)
    if carriers != {term}:
        yield f"with its effect through {listing(sorted(carriers - {term}), 4)}"
    latent = [block.key for block in scenario.blocks if block.settings.latent and not needed.isdisjoint(block.names)]
    if scenario.time.frailty:
        latent.append("frailty")
    if latent:
        yield f"given the unobserved {listing(latent, 4)}"
    if scenario.time.cure:
        yield "among those who are not cured"


def caveats_on(scenario: Scenario, wanted: WantedTruth) -> Iterator[str]:
    """Sentences about the methods that are scored on an estimand which they do not aim at."""
    estimand = wanted.estimand
    scored = [
        method
        for method in scenario.methods
        if not method.model.finds_its_terms and any(target.estimand == estimand for target in method.targets)
    ]
    if shrinking := [method.label for method in scored if not method.model.has_intervals]:
        yield f"For {listing(shrinking)}, a term left out counts as 0, and there are no intervals or tests."
    with_intervals = [method for method in scored if method.model.has_intervals]
    if selecting := [method.label for method in with_intervals if Output.SELECTION in method.model.outputs]:
        yield f"For {listing(selecting)}, a term left out counts as 0, and intervals ignore the selection."
    if scenario.entry and estimand.measure in CURVE_MEASURES:
        yield "No method can see the events before the first entry, so this needs people at risk from near time 0."
    if estimand.marginal and estimand.measure not in CURVE_MEASURES:
        if adjusted := [method.label for method in scored if len(method.terms) > 1]:
            yield f"An adjusted model aims at a conditional ratio instead: {listing(adjusted)}."
    elif _is_conditional(estimand) and not _is_typed_ratio(wanted):
        support = Support(scenario.with_main_cause(estimand.cause))
        if partial := [method.label for method in scored if _leaves_out(method, support)]:
            yield f"A model that leaves out a risk factor aims at another ratio, even in a trial: {listing(partial)}."


def _leaves_out(method: ResolvedMethod, support: Support) -> bool:
    used = support.behind(name for term in method.terms for name in term.expression.names())
    return not support.true <= used
