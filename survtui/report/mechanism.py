"""How the data are made, in words. A setting that differs between scenarios is given with all its values."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from survtui import text
from survtui.present.method_words import names_in_words, value_text
from survtui.present.study_summary import LAW_NAMES
from survtui.report.as_written import as_written
from survtui.report.document import Bullets, Paragraph, Part
from survtui.study.scenario import CovariateBlock, Scenario
from survtui.study.settings import Table

_MOST_VALUES = 8

# Each sentence is filled in from the table's own settings.
_COVARIATES = {
    "normal": "normal with mean {mean} and standard deviation {sd}",
    "bernoulli": "1 with probability {p}, and otherwise 0",
    "uniform": "uniform between {low} and {high}",
    "lognormal": "log-normal, with mean {meanlog} and standard deviation {sdlog} on the log scale",
    "exponential": "exponential with rate {rate}",
    "categorical": "categorical",
    "randomised": "randomised, with exactly the share {p} allocated to 1 and the rest to 0",
    "groups": "the number of a group of {size} consecutive people",
    "derived": "computed as {expression}",
}
_COVARIATE_DETAILS = {
    "levels": "The levels are {levels}.",
    "ar1": "Neighbours have a correlation of {ar1}, which decays geometrically with their distance.",
    "exchangeable": "Every pair has a correlation of {exchangeable}.",
    "block": "Allocation is in permuted blocks of {block}.",
    "by": "It is stratified by {by}.",
    "per": "One value is drawn for each level of {per}.",
    "latent": "It is unobserved.",
}
_TIMES = {**LAW_NAMES, "piecewise": "piecewise exponential"}
_TIME_SETTINGS = {
    "shape": "shape {shape}",
    "scale": "scale {scale}",
    "rate": "rate {rate}",
    "median": "median {median}",
    "meanlog": "a mean log time of {meanlog}",
    "sdlog": "a standard deviation of log time of {sdlog}",
    "rates": "hazards of {rates}",
    "breaks": "changes at {breaks}",
}
_FORMULAS = {
    "weibull": "The survival function is exp(−(t / scale)^shape).",
    "loglogistic": "The survival function is 1 / (1 + (t / scale)^shape).",
    "gompertz": "The hazard is rate × exp(shape × t).",
}
_TIME_DETAILS = {
    "incidence": "That is among those who ever have this cause, who are a share of {incidence} at that score.",
    "frailty": "An unobserved gamma frailty with variance {frailty} multiplies the hazard.",
    "cure": "A share of {cure} is cured, and never has the event.",
}
_EFFECTS = {
    "ph": "multiplies the hazard by exp(risk)",
    "aft": "multiplies the event time by exp(−risk)",
    "subdistribution": "multiplies the subdistribution hazard by exp(risk)",
}
_CENSORING = {
    "fixed": ("Everyone is censored at a time", "Everyone is censored at time {time}."),
    "uniform": ("Censoring times are uniform from 0 to a bound", "Censoring times are uniform between 0 and {time}."),
    "exponential": ("Censoring times are exponential with a mean", "Censoring times are exponential with mean {time}."),
}


def either(values: Iterable[Any]) -> str:
    """As in "1, 2 or 3"."""
    values = [value for value in values if value is not None]
    texts = list(dict.fromkeys(f"{value:,}" if type(value) is int else value_text(value) for value in values))
    if len(texts) <= _MOST_VALUES:
        return text.joined(texts, word="or")
    if all(isinstance(value, int | float) for value in values):
        return f"{either([min(values)])} to {either([max(values)])}"
    return "one that varies by scenario"


class _Alike:
    """One table of the study, in all the scenarios in which it has the same law."""

    def __init__(self, tables: list[Table]) -> None:
        self._tables = tables
        self.law: str = dict(tables[0])["law"]

    def values(self, key: str) -> list[Any]:
        return [getattr(table, key, None) for table in self._tables]

    def __getitem__(self, key: str) -> str:
        return either(self.values(key))

    def has(self, key: str) -> bool:
        return any(value is not None for value in self.values(key))

    def details(self, sentences: dict[str, str]) -> list[str]:
        """Of the settings that are in use."""
        return [sentence.format_map(self) for key, sentence in sentences.items() if any(self.values(key))]


def _by_law(tables: Iterable[Table]) -> list[_Alike]:
    laws: dict[object, list[Table]] = {}
    for table in tables:
        laws.setdefault(dict(table)["law"], []).append(table)
    return list(map(_Alike, laws.values()))


def _in_turn(descriptions: list[str]) -> str:
    """One for each law that the scenarios have."""
    if len(descriptions) == 1:
        return descriptions[0]
    return " ".join(f"In {'other' if place else 'some'} scenarios: {words}" for place, words in enumerate(descriptions))


def simulated_data(scenarios: Sequence[Scenario], source: str) -> Iterator[Part]:
    yield Paragraph(" ".join(_sizes(scenarios)))
    items = [f"Covariates are drawn with replacement from {source}."] if scenarios[0].cohort else []
    blocks: dict[str, list[tuple[Scenario, CovariateBlock]]] = {}
    for scenario in scenarios:
        for block in scenario.blocks:
            blocks.setdefault(block.key, []).append((scenario, block))
    items += map(_covariate, blocks.values())
    items += _events(scenarios)
    items.append(_in_turn(list(map(_censoring, _by_law(scenario.censoring for scenario in scenarios)))))
    if any(scenario.trial for scenario in scenarios):
        items[-1] += " Each analysis of the trial censors whoever is still followed."
    if entries := either(scenario.entry_text for scenario in scenarios if scenario.entry):
        items.append(f"Entry is delayed to a time given by {entries}. Whoever leaves before it is not in the data.")
    names = dict.fromkeys(name for scenario in scenarios for name in scenario.parameters)
    if values := [f"{name} is {either(each.parameters.get(name) for each in scenarios)}" for name in names]:
        items.append(f"The parameter {'; the parameter '.join(values)}.")
    yield Bullets(items)


def _sizes(scenarios: Sequence[Scenario]) -> Iterator[str]:
    yield f"Each data set has {either(scenario.rows for scenario in scenarios)} people."
    if shares := either(f"{each.test_rows / each.rows:.0%}" for each in scenarios if each.test_rows):
        yield f"Of these, {shares} are held out for testing."
        if scenarios[0].estimands:
            yield "Estimates and tests use all of them. Only predictions use the split."
    if further := either(scenario.further_rows for scenario in scenarios if scenario.further_rows):
        yield f"A further {further} are drawn for testing."


def _covariate(uses: list[tuple[Scenario, CovariateBlock]]) -> str:
    blocks = [block for _, block in uses]
    names = max((block.names for block in blocks), key=len)
    subject = f"{names[0]} is" if len(names) == 1 else f"{names_in_words(names)} are each"
    if len({block.names for block in blocks}) > 1:
        subject = f"{either(len(block.names) for block in blocks)} covariates, from {names[0]} on, are each"
    descriptions = []
    for alike in _by_law(as_written([(scenario, block.settings) for scenario, block in uses])):
        sentences = [f"{subject} {_COVARIATES[alike.law].format_map(alike)}.", *alike.details(_COVARIATE_DETAILS)]
        if alike.law == "categorical":
            sentences.append(f"The levels have {'probabilities ' + alike['p'] if alike.has('p') else 'equal shares'}.")
        if alike.law != "normal" and any(alike.values("ar1") + alike.values("exchangeable")):
            sentences.append("That correlation is of the normal variables behind them (a Gaussian copula).")
        descriptions.append(" ".join(sentences))
    if blocks[0].is_changing:
        descriptions[-1] += " It changes with the time t."
    return _in_turn(descriptions)


def _events(scenarios: Sequence[Scenario]) -> Iterator[str]:
    uses: dict[str, list[tuple[Scenario, Table]]] = {}
    for scenario in scenarios:
        for cause in scenario.simulated_causes:
            uses.setdefault(cause.key, []).append((scenario, cause.settings))
    causes = {key: as_written(own) for key, own in uses.items()}
    for key, tables in causes.items():
        subject = "Event times" if key == "time" else f"Times to the competing cause {key.partition('.')[2]}"
        yield f"{_in_turn([_times(subject, alike) for alike in _by_law(tables)])} {_risk(_Alike(tables))}"
    effects = set(_Alike(causes["time"]).values("effect"))
    if "subdistribution" in effects:
        yield "Whoever does not have the main cause of a subdistribution model has the earliest competing one."
    if len(causes) > 1 and effects != {"subdistribution"}:
        yield "The hazards are cause-specific, and the earliest cause happens."


def _times(subject: str, alike: _Alike) -> str:
    settings = [words.format_map(alike) for key, words in _TIME_SETTINGS.items() if alike.has(key)]
    if alike.law in ("weibull", "exponential", "gamma") and not any(map(alike.has, ("scale", "rate", "median"))):
        settings.append("scale 1")
    sentences = [
        f"{subject} are {_TIMES.get(alike.law, alike.law)} with {text.joined(settings)}, at a risk score of 0."
    ]
    if alike.law == "weibull" and alike.has("rate"):
        sentences.append("The survival function is exp(−rate × t^shape).")
    elif alike.law in _FORMULAS and not alike.has("median"):
        sentences.append(_FORMULAS[alike.law])
    return " ".join([*sentences, *alike.details(_TIME_DETAILS)])


def _risk(alike: _Alike) -> str:
    risks = set(alike.values("risk"))
    if risks == {"0"}:
        return "Everyone has that risk score."
    risk = f"is {risks.pop()}" if len(risks) == 1 else "depends on the scenario, as listed below"
    return f"The risk score {risk}. It {either(_EFFECTS[effect] for effect in alike.values('effect'))}."


def _censoring(alike: _Alike) -> str:
    sentences = []
    if alike.has("fraction"):
        shares = either(f"{100 * share:g}%" for share in alike.values("fraction") if share is not None)
        sentences.append(f"{_CENSORING[alike.law][0]} that is solved so that {shares} are expected to be censored.")
    if alike.has("time"):
        sentences.append(_CENSORING[alike.law][1].format_map(alike))
    if set(alike.values("risk")) != {"0"}:
        sentences.append(f"Each censoring time is multiplied by exp(−r), where r is {alike['risk']}.")
    if alike.has("end"):
        sentences.append(f"Follow-up ends at time {alike['end']}.")
    return " ".join(sentences) or "Nobody drops out."
