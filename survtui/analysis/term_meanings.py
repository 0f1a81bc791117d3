"""What a coefficient means beside the model's other terms: where it holds, for what change, and what to beware of."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from survtui.analysis.terms import split_at, unbracketed
from survtui.arrays import Array
from survtui.core.design import Formula, Term, Variables, positions_of
from survtui.core.expressions import COMPARISONS, Node, parse, quote_name
from survtui.core.jumps import TIME
from survtui.core.rows import Rows
from survtui.files.cohort import Cohort
from survtui.files.labels import label
from survtui.text import listing, rounded

_MOST_CONDITIONS = 3


class _Factor(NamedTuple):
    text: str
    node: Node
    subject: Node  # the same for age and age - 60, and for all the levels of a column


def _subject(node: Node, variables: Variables) -> Node:
    varying = [operand for operand in node.operands if operand.names()]
    if len(varying) != 1:
        return node
    if node.kind == "chain":
        return _subject(varying[0], variables)
    if node.value == "==" and variables.get(varying[0].value):
        return varying[0]
    return node


def _factors(term: str, variables: Variables) -> list[_Factor]:
    """Without constants. A term that is no product is its own factor."""
    if term in variables:
        return [_Factor(term, Node("name", term), Node("name", term))]
    texts = [unbracketed(term)]
    node = parse(term)
    if node.kind == "chain" and set(node.value) <= {"*", "/"}:
        texts = [unbracketed(text) for text in split_at("*", texts[0]) if parse(text).names()]
    return [_Factor(text, parse(text), _subject(parse(text), variables)) for text in texts]


def _partners(terms: Sequence[Term], variables: Variables) -> dict[Term, list[_Factor]]:
    """For each term that is part of some products, their other factors."""
    factors = {term: _factors(term.name, variables) for term in terms}
    products = [own for own in factors.values() if len(own) > 1]
    partners: dict[Term, list[_Factor]] = defaultdict(list)
    for term, own in factors.items():
        subjects = {factor.subject for factor in own}
        for product in products:
            if subjects < {factor.subject for factor in product}:
                partners[term] += [factor for factor in product if factor.subject not in subjects]
    return partners


def _where_zero(factor: _Factor, all_factors: list[_Factor], variables: Variables) -> str:
    node, name = factor.node, factor.subject.value
    if factor.subject.kind == "name" and (levels := variables.get(name)):
        tests = [other.node for other in all_factors if other.subject == factor.subject]
        tested = {label(part.value) for test in tests for part in test.walk() if part.kind in ("text", "number")}
        return f"in {name} = {' or '.join(level for level in levels if level not in tested)}"
    if node.kind == "call" and node.value in COMPARISONS:
        return f"unless {factor.text}"
    if node.value == ("-",) and [operand.kind for operand in node.operands] == ["name", "number"]:
        return f"at {name} = {label(node.operands[1].value)}"
    return f"at {factor.text} = 0"


def conditions(terms: Sequence[Term], variables: Variables) -> dict[str, str]:
    """By column. Beside a * b, the coefficient of a is its effect where b is 0."""
    found: dict[str, str] = {}
    for term, partners in _partners(terms, variables).items():
        places = dict.fromkeys(_where_zero(factor, partners, variables) for factor in partners)
        found |= dict.fromkeys(term.columns(), listing(places, _MOST_CONDITIONS))
    return found


def notes(given: Sequence[str], fitted: Sequence[Term], cohort: Cohort) -> list[str]:
    """From the terms as they were written, and those of the design that have a coefficient."""
    return [*_lone_products(given, cohort), *_interactions(fitted, cohort), *_curves(fitted, cohort.variables)]


def _lone_products(given: Sequence[str], cohort: Cohort) -> list[str]:
    """In R's formulas a * b brings a and b with it, and here it does not."""
    factors = {text: _factors(text, cohort.variables) for text in given}
    covered = {own[0].subject.value for own in factors.values() if len(own) == 1} | {*(cohort.reading.strata or ())}
    found = []
    for text, own in factors.items():
        names = [factor.subject.value for factor in own if factor.subject.kind == "name"]
        lacking = [name for name in names if name in cohort.variables and name not in covered]
        if lacking and TIME not in parse(text).names():
            found.append(f"{text} is the product alone. An interaction usually needs {listing(lacking)} as terms too.")
    return found


def _interactions(terms: Sequence[Term], cohort: Cohort) -> list[str]:
    partners = _partners(terms, cohort.variables)
    if not partners:
        return []
    example = next(iter(conditions(terms, cohort.variables).values()))
    note = f'Because of an interaction, a ratio with a mark such as "{example}" holds only there.'
    names = {factor.node.value for own in partners.values() for factor in own if factor.node.kind == "name"}
    for (name, levels), values in zip(cohort.variables.items(), cohort.data.values):
        if name in names and not levels and not _is_indicator(values) and (middle := rounded(np.median(values), 2)):
            sign = "-" if middle > 0 else "+"
            centred = f"({quote_name(name)} {sign} {label(abs(middle))})"
            note += f" For the ratio at a typical {name}, write {centred} in the product."
    return [note]


def _curves(terms: Sequence[Term], variables: Variables) -> list[str]:
    by_column = defaultdict(list)
    for term in terms:
        if len(names := term.expression.names()) == 1 and not variables.get(name := names.pop()):
            by_column[name].append(term)
    return [
        f"One curve in {name} is made of {listing(term.name for term in own)}, so none of their ratios stands alone."
        for name, own in by_column.items()
        if len(own) > 1 and any(term.expression.value not in COMPARISONS for term in own)
    ]


def _is_indicator(values: Array) -> bool:
    return bool(np.isin(values, (0, 1)).all())


def _round_spread(values: Array) -> float:
    spread = values.std()
    if not spread or _is_indicator(values):
        return 1
    if spread < 1:
        return 10.0 ** math.ceil(math.log10(spread))
    return 10.0 ** round(math.log10(spread))


def units(rows: Rows, variables: Variables) -> dict[str, float]:
    """By column, the power of ten nearest to its spread, so that a year of age does not look like no effect.

    A product or a power takes its unit from its factors, so that it can be set beside them.
    """
    positions, data = positions_of(variables), rows.data

    def unit(node: Node) -> float:
        if node.kind == "chain" and set(node.value) == {"*"} and all(factor.names() for factor in node.operands):
            return math.prod(map(unit, node.operands))
        if node.kind == "call" and node.value == "^" and node.operands[1].value in (2, 3, 4):
            return unit(node.operands[0]) ** node.operands[1].value
        with np.errstate(all="ignore"):
            values = np.atleast_1d(Formula(node, positions)(data.values, time=data.time, t=data.time))
        return _round_spread(np.nan_to_num(values, posinf=0, neginf=0))

    return {
        column: 1 if term.levels else unit(term.expression) for term in rows.design.terms for column in term.columns()
    }
