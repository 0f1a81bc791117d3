"""Which columns are covariates when the user names none."""

import re
from dataclasses import dataclass

import pandas as pd

from survtui import limits
from survtui.core.data import SurvivalData
from survtui.errors import InputError
from survtui.files.choices import Reading, option
from survtui.files.columns import is_meant_as_numbers
from survtui.files.identifiers import is_identifier, may_be_identifier
from survtui.files.leaks import Outcome, find_leaks
from survtui.files.names import words
from survtui.files.times import holds_dates
from survtui.text import listing

_SAMPLE_EXTRAS = ("latent_time", "split")  # written by `survtui sample`; the first gives the outcome away
_STSET_COLUMNS = ("_t", "_d", "_st", "_t0", "_origin")
_PERSONAL_NAME = re.compile(
    r"((first|last|given|family|full|patient|sur|fore|vor|nach) ?)?name|initials|address|e ?mail"
    r"|(.* )?(notes?|comments?|remarks?|free ?text|bemerkung(en)?)"
)
_MOST_SHOWN = 12


@dataclass(frozen=True)
class DefaultCovariates:
    safe: list[str]
    left_out: dict[str, str]  # and why
    unclear: dict[str, str]  # and what each may be

    def notices(self) -> list[str]:
        return [f'Left out column "{name}": {reason}.' for name, reason in self.left_out.items()]

    def require_clear(self) -> None:
        if not self.unclear:
            return
        doubts = [f'column "{name}" {doubt}' for name, doubt in self.unclear.items()]
        raise InputError(
            f"{'; '.join(doubts[:_MOST_SHOWN])}. Name the covariates that were known at the start of follow-up "
            f"{option('covariates')}. The other columns are {listing(self.safe) or 'none'}, and a later event "
            "among those, such as a relapse, is no covariate either"
        )


def default_covariates(frame: pd.DataFrame, reading: Reading, outcome: SurvivalData | None) -> DefaultCovariates:
    """Without an outcome, no column is compared with it."""
    left_out, unclear = {}, {}
    taken, as_levels = [*reading.outcome_columns(), *reading.design_columns()], set(reading.categorical or ())
    taken += [*reading.of_methods.clusters, *reading.of_methods.weights]
    is_sample = all(extra in frame.columns for extra in _SAMPLE_EXTRAS)
    for name, column in frame.items():
        if name in taken:
            continue
        if is_sample and name in _SAMPLE_EXTRAS:
            left_out[name] = "it describes the simulation, not the subject"
        elif is_sample and name == "entry" and outcome is not None and (column < outcome.time).all():
            unclear[name] = f"is the time at which each row starts to be at risk {option('entry', name)}"
        elif is_sample and name in ("entry", "enrolled"):
            left_out[name] = "it is the time of joining the simulated study"
        elif name == "_t0" and outcome is not None and column.any():
            unclear[name] = f"says that some rows start to be at risk after time 0 {option('entry', name)}"
        elif reason := _why_unusable(name, column):
            left_out[name] = reason
        elif name not in as_levels and may_be_identifier(name, column):
            unclear[name] = "may be an identifier of the subjects, or of groups of them"
    candidates = [name for name in frame.columns if not (name in taken or name in left_out or name in unclear)]
    if outcome is not None and not is_sample:  # whose covariates were drawn before its outcome
        for seen in _ways_to_see(outcome):
            leaks = find_leaks(frame[candidates], seen)
            left_out |= leaks.certain
            unclear |= leaks.possible
        unclear = {name: doubt for name, doubt in unclear.items() if name not in left_out}
    safe = [name for name in candidates if name not in left_out and name not in unclear]
    for name in reading.of_methods.names():  # they have a use, though not as default terms
        left_out.pop(name, None)
        unclear.pop(name, None)
    return DefaultCovariates(safe, left_out, unclear)


def _ways_to_see(data: SurvivalData) -> list[Outcome]:
    """A column may also give away the length of follow-up since entry, or an event of any cause."""
    ways = [Outcome(data.time, data.event)]
    if data.entry is not None or data.cause is not None:
        length = data.time if data.entry is None else data.time - data.entry
        ways.append(Outcome(length, data.event | data.competed))
    return ways


def _why_unusable(name: str, column: pd.Series) -> str | None:
    if name in _STSET_COLUMNS:
        return "it is Stata's own copy of the outcome"
    if pd.isna(column.to_numpy()).all():
        return "it is empty"
    if is_identifier(name, column):
        return "it is an identifier"
    if holds_dates(column):
        return "it holds dates"
    if column.dtype.kind not in "biuf":
        cells = column.value_counts()
        if _PERSONAL_NAME.fullmatch(words(name)) and not is_meant_as_numbers(cells.index.to_numpy(), cells.to_numpy()):
            return "it holds names or notes"
        too_many = len(cells) > min(limits.LEVELS, max(10, len(column) // 3))
        if too_many and not is_meant_as_numbers(cells.index.to_numpy(), cells.to_numpy()):
            return f"it has {len(cells):,} different texts"
    return None
