import numpy as np
import pandas as pd
import pytest
from cohort_files import CLEAN, ENTERED, LEFT, LOGLIK, fit_csv, refusal

import survtui

RNG = np.random.default_rng(1)
SHUFFLED = RNG.permutation(120)
SCATTERED = RNG.choice(900_000, 120, replace=False)
LEFT_OUT = {
    "PatientID": SCATTERED,
    "pat.no": SCATTERED,
    "MRN": np.where(SHUFFLED < 3, np.nan, SCATTERED),
    "id_patient": SCATTERED,
    "hospital number": SCATTERED,
    "Subject": [f"S{number}" for number in SHUFFLED],
    "lfd": SHUFFLED + 1,
    "key with gaps": np.sort(RNG.choice(140, 120, replace=False)) + 5001,
    "months": (CLEAN.time / 30.44).round(1),
    "logarithm": np.log(CLEAN.time).round(3),
    "ok": 1 - CLEAN.event,
    "outcome": np.where(CLEAN.event, np.where(SHUFFLED % 2, "heart", "cancer"), "none"),
    "until": np.where(CLEAN.event, CLEAN.time, 0),
    "seen": LEFT.strftime("%Y%m%d"),
    "visit": LEFT.strftime("%d/%m/%Y"),
    "_t": CLEAN.time,
}
UNCLEAR = {
    "whole years": {"y": CLEAN.time // 365},
    "past a landmark": {"y": CLEAN.time > 1000},
    "two years": {"y": LEFT.year, "x": ENTERED.year},
    "two ages": {"y": CLEAN.age + CLEAN.time // 365},
    "two day numbers": {
        "y": (LEFT - pd.Timestamp("1899-12-30")).days,
        "x": (ENTERED - pd.Timestamp("1899-12-30")).days,
    },
    "another endpoint": {"y": np.where(SHUFFLED < 50, CLEAN.time // 3, CLEAN.time)},
    "nearly the event": {"y": CLEAN.event.mask(CLEAN.index == 1, 0)},
    "by its name": {"LastContactYear": LEFT.year},
    "numbered groups": {"centre_id": SHUFFLED % 6},
    "counted groups": {"litter": CLEAN.index // 3 + 1},
    "late entry in Stata": {"_t0": CLEAN.time // 2},
}
KEPT = {
    "lipid": SCATTERED,
    "index": SHUFFLED % 7,
    "subject": np.array(["maths", "art", "music"])[SHUFFLED % 3],
    "site_id": np.array(["A", "B", "C"])[SHUFFLED % 3],
    "sorted": np.sort(RNG.integers(0, 40, 120)),
    "dose": 5 * np.arange(120),
    "age_months": SHUFFLED + 300,
    "strong": RNG.normal(np.log(CLEAN.time), 0.3),
    "marker": (CLEAN.event == 1) ^ (SHUFFLED < 12),
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_identifiers_and_copies_of_the_outcome_are_left_out(name):
    result = fit_csv(CLEAN.assign(**{name: LEFT_OUT[name]}))
    assert result.loglik == LOGLIK
    assert result.notices[0].startswith(f'Left out column "{name}"')


@pytest.mark.parametrize("kind", UNCLEAR)
def test_an_unclear_column_is_named_until_the_covariates_are(kind):
    frame = CLEAN.assign(**UNCLEAR[kind])
    message = refusal(frame)
    assert f'column "{next(iter(UNCLEAR[kind]))}"' in message and "--covariates" in message
    assert fit_csv(frame, covariates=["arm", "age"]).loglik == LOGLIK


@pytest.mark.parametrize("name", KEPT)
def test_an_ordinary_covariate_is_kept(name):
    assert list(fit_csv(CLEAN.assign(**{name: KEPT[name]})).cohort.variables) == ["arm", "age", name]


def test_statas_own_outcome_serves_when_there_is_no_other():
    frame = CLEAN.rename(columns={"time": "days", "event": "relapse"}).assign(_t=CLEAN.time, _d=CLEAN.event, _t0=0)
    assert fit_csv(frame).loglik == LOGLIK


@pytest.mark.parametrize("name", ["USUBJID", "Patient ID", "pid", "subject_nr"])
def test_a_repeating_identifier_is_refused(name):
    assert "rows 2 and 102" in refusal(CLEAN.assign(**{name: [f"P{row % 100}" for row in CLEAN.index]}))


def test_a_repeating_identifier_is_found_in_a_frames_index():
    with pytest.raises(survtui.InputError, match="not independent"):
        survtui.fit(CLEAN.set_index(pd.Index(CLEAN.index // 2, name="id")))


def test_blanks_may_not_take_one_kind_of_row_or_most_rows():
    assert "73 of the 73 events" in refusal(CLEAN.assign(x=CLEAN.age.where(CLEAN.event == 0) % 7))
    assert "46 of the 47 censored" in refusal(CLEAN.assign(x=CLEAN.age.where(CLEAN.event | (CLEAN.index == 0)) % 7))
    seldom = CLEAN.assign(x=np.where(SHUFFLED < 50, SHUFFLED % 7, np.nan))
    assert "70 of 120 rows have a missing value (x: 70)" in refusal(seldom)
    assert fit_csv(seldom, covariates=["age", "x"]).n == 50


def test_blanks_in_the_outcome_may_not_take_one_kind_of_row():
    for kept in (0, 1):
        assert 'column "event" is blank' in refusal(CLEAN.assign(event=CLEAN.event.where(CLEAN.event == kept)))
        assert 'column "time" is blank' in refusal(CLEAN.assign(time=CLEAN.time.where(CLEAN.event == kept)))
    causes = CLEAN.assign(event=(CLEAN.event + CLEAN.arm).where(CLEAN.event == 1))
    assert 'column "event" is blank in 47 rows' in refusal(causes, event_value=1)
