"""A trial's planned analyses as a table, and the note below it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from survtui import text
from survtui.core.estimates import Side, p_of
from survtui.present.decimals import exact_decimals, fixed
from survtui.study.scenario import ResolvedMethod, Scenario


class LookFacts(NamedTuple):
    """What to expect at one analysis of a trial that does not stop early."""

    date: float
    enrolled: float
    events: float
    bound: float
    futility: float | None


def looks_table(looks: Sequence[LookFacts], side: Side) -> list[list[str]]:
    table = [["look", "date", "enrolled", "events", "reject at z", "nominal p", "futile below z"]]
    held = [look for look in looks if not math.isnan(look.bound)]
    nominal = {look.bound: float(p_of(look.bound, "two" if side == "two" else "benefit")) for look in held}
    p_decimals, date_decimals = exact_decimals(nominal.values(), 3), exact_decimals((look.date for look in held), 3)
    for number, look in enumerate(looks, 1):
        if math.isnan(look.bound):
            table.append([str(number), "not held", *[text.number(None)] * 5])
            continue
        p = fixed(nominal[look.bound], p_decimals)
        sign = {"two": "±", "benefit": "", "harm": "-"}[side]
        sizes = [fixed(look.date, date_decimals), f"{look.enrolled:,.0f}", f"{look.events:,.0f}"]
        table.append([str(number), *sizes, f"{sign}{look.bound:.4f}", p, text.number(look.futility)])
    if all(row[-1] == text.number(None) for row in table[1:]):
        return [row[:-1] for row in table]
    return table


def note_on(scenarios: Iterable[Scenario]) -> str:
    """Only what applies to these trials."""
    with_looks = [(each, each.trial) for each in scenarios if each.trial and each.trial.looks]
    if not with_looks:
        return "Dates, enrolment and events are expected values."
    sentences = ["Dates, enrolment and events are expected if the trial does not stop early."]
    spending = [method for each, trial in with_looks if not trial.bounds for method in each.methods]
    if labels := list(dict.fromkeys(method.label for method in spending if _has_own_bounds(method))):
        sentences.append(
            f"The same alpha is spent for {text.joined(labels)}, but bounds follow each test's own information."
        )
    if any(trial.futility and each.evaluate.side == "two" for each, trial in with_looks):
        sentences.append("Futility also stops the trials that are heading for harm.")
    return " ".join(sentences)


def _has_own_bounds(method: ResolvedMethod) -> bool:
    """The information of weighted tests and of curves does not go with the events."""
    settings = dict(method.settings)
    if settings["model"] == "logrank":
        return any(settings[key] for key in ("rho", "gamma", "modest"))
    return settings["model"] in ("maxcombo", "kaplan_meier", "aalen_johansen")
