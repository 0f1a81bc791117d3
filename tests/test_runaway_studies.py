"""A small study file cannot take unbounded time, or end in a traceback."""

import pytest
from support import BASE, study

from survtui.editing.changes import edited
from survtui.engine.checks import check_study
from survtui.errors import StudyError
from survtui.study.loading import parse_study

SQUARE = {"methods.cox.terms": ["x*x"], "evaluate.estimate": {"x*x": "auto"}}
CHAINS = pytest.mark.parametrize(("length", "step"), [(60, "{last} + {before}"), (1200, "{last} + 1")])


def chain(start, length, step):
    """Derived covariates, each made of those just above it. The final one is `end`."""
    covariates = {"d0": {"expression": start}, "d1": {"expression": start}}
    for number in range(2, length):
        covariates[f"d{number}"] = {"expression": step.format(last=f"d{number - 1}", before=f"d{number - 2}")}
    return {**covariates, "end": {"expression": f"d{length - 1}"}}


def with_covariates(covariates, changes):
    lines = [f"{name}.{key} = {value!r}" for name, table in covariates.items() for key, value in table.items()]
    return parse_study(edited(BASE, changes).replace("[time]", "\n".join([*lines, "[time]"])))


@CHAINS
def test_a_chain_of_changing_covariates_is_limited(length, step):
    with pytest.raises(StudyError, match=r"covariates\.d\d+\.expression: with its derived covariates written out"):
        with_covariates(chain("t > 1", length, step), {})


@CHAINS
def test_a_chain_behind_a_true_coefficient_is_limited(length, step):
    with pytest.raises(StudyError, match=r"evaluate\.estimate.*written out"):
        check_study(with_covariates(chain("x", length, step), {**SQUARE, "time.risk": "x*x + tanh(end)"}))


@CHAINS
def test_a_chain_can_be_constant_within_a_level(length, step):
    shared = {"law": "normal", "per": "z", "mean": "end"}
    assert with_covariates({**chain("z", length, step), "shared": shared}, {})
    with pytest.raises(StudyError, match="cannot depend on end"):
        with_covariates({**chain("x", length, step), "shared": shared}, {})


@pytest.mark.parametrize("power", ["(" * 20 + "z" + "^6)" * 20, "*".join("z" * 5000)], ids=["nested", "long"])
def test_a_high_power_is_not_multiplied_out(power):
    check_study(study({**SQUARE, "time.risk": f"0.1*x*x + {power}"}))


@pytest.mark.parametrize(
    "value", ["{" + "a." * 400_000 + "a=1}", ("{" + "a." * 50 + "a=") * 40 + "1" + "}" * 40], ids=len
)
def test_deep_keys_in_inline_tables_are_refused(value):
    with pytest.raises(StudyError, match="nested too deeply"):
        parse_study(f"{BASE}[vary]\nlevels = {value}")


def test_a_whole_number_that_no_float_holds_is_refused():
    with pytest.raises(StudyError, match="events is too large"):
        parse_study(f"{BASE}[trial]\nlooks = [0.5]\nevents = {10**400}")
