"""What an estimand's `of` stands for."""

import re
from typing import NamedTuple

import numpy as np

from survtui.core.design import Formula, Term, columns_of, plain_terms
from survtui.errors import InputError
from survtui.simulate.covariates import Covariates
from survtui.simulate.lattice import COARSE, Lattice
from survtui.study.laws import Bernoulli, Randomised
from survtui.study.scenario import Scenario
from survtui.text import unknown


class Contrast(NamedTuple):
    """Two values of one covariate. The second stands for 1, and the first for 0."""

    covariate: str
    values: tuple[float, float]
    is_two_arms: bool  # otherwise the covariate is a number, and the contrast is one unit of it


def contrast_of(scenario: Scenario, term: str) -> Contrast | None:
    """None for a term that is an expression, or that changes with time."""
    term = term.strip()
    variables = scenario.variables
    name = term if term in variables else term.strip("`")
    if name in scenario.changing:
        return None
    if name in variables:
        if variables[name]:
            example = columns_of(plain_terms({name: variables[name]}))[-1]
            raise InputError(f"{name} is categorical, so name one of its levels, as in {example}")
        return Contrast(name, (0, 1), _is_binary(scenario, name))
    found = re.fullmatch(r"(.+?)\s*\[(.*)\]", term)
    if not found or not variables.get(found[1]):
        return None
    levels = [level.replace(" ", "") for level in variables[found[1]] or ()]
    level = found[2].replace(" ", "")
    if level not in levels[1:]:
        raise InputError(unknown(f"level of {found[1]} after its reference", found[2], levels[1:]))
    return Contrast(found[1], (1, levels.index(level) + 1), is_two_arms=True)


def two_arms(scenario: Scenario, term: str) -> Contrast:
    if term.strip() in scenario.changing:
        raise InputError(f"{term} changes with time, so it does not part people into two arms")
    contrast = contrast_of(scenario, term)
    if not contrast or not contrast.is_two_arms:
        raise InputError(f"{term} must be a covariate of 0s and 1s, or a level such as stage[late]")
    return contrast


def _is_binary(scenario: Scenario, name: str) -> bool:
    if any(name in block.names and isinstance(block.settings, Bernoulli | Randomised) for block in scenario.blocks):
        return True
    covariates = Covariates(scenario, [name])
    values = covariates.draw(Lattice(COARSE), COARSE)[0, covariates.positions[name]]
    return bool(np.isin(values, (0, 1)).all())


def require_two_values(scenario: Scenario, term: Term) -> None:
    """A test compares the rows where its term is 1 with those where it is 0."""
    is_covariate = term.name in scenario.variables and term.name not in scenario.changing
    if term.levels or (is_covariate and _is_binary(scenario, term.name)):
        return
    covariates = Covariates(scenario, term.expression.names())
    drawn = covariates.draw(Lattice(COARSE), COARSE)[0]
    times = np.geomspace(1e-4, 1e5, COARSE)
    values = Formula(term.expression, covariates.positions)(drawn, time=times, t=times)
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"a test compares two arms, but {term.name} has values other than 0 and 1")
