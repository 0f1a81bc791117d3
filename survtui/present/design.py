"""A trial's planned analyses as a table."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from survtui import text
from survtui.core.estimates import Side, p_of
from survtui.present.decimals import exact_decimals, fixed

NOTE = (
    "Dates, enrolment and events are expected if the trial does not stop early. Weighted tests and Kaplan-Meier "
    "estimates spend the same alpha, with bounds that follow their own information. Futility also stops "
    "the trials that are heading for harm."
)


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
