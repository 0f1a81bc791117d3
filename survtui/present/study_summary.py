"""A whole study in a few sentences, as one of its scenarios has it."""

from collections.abc import Iterable, Iterator

from survtui import text
from survtui.present.factor_words import factor_in_sentence
from survtui.present.labels import level_text
from survtui.present.method_words import method_in_words
from survtui.present.notes import SIDES
from survtui.study import laws
from survtui.study.catalog import METRICS
from survtui.study.estimand_words import meaning_of
from survtui.study.loading import Study
from survtui.study.scenario import CovariateBlock, ResolvedMethod, Scenario
from survtui.study.solve import Solve

_MOST_NAMED = 5
_LONGEST_RISK = 80  # characters
LAW_NAMES = {"weibull": "Weibull", "gompertz": "Gompertz", "lognormal": "log-normal", "loglogistic": "log-logistic"}
_EFFECTS = {
    "ph": "log hazard ratio",
    "aft": "log acceleration of time",
    "subdistribution": "log subdistribution hazard ratio",
}


def summary_of(study: Study, scenario: Scenario) -> list[str]:
    """A paragraph on the data, and one on what is done with them."""
    return [" ".join(_data(scenario)), " ".join([*_analysis(scenario, study.solve), *_extent(study, scenario)])]


def _joined(items: Iterable[str]) -> str:
    return text.joined(list(items), _MOST_NAMED)


def _figure(value: object) -> str:
    """A setting may be an expression of covariates."""
    if isinstance(value, int | float):
        return text.number(value)
    return str(value)


def _share(value: object) -> str:
    if isinstance(value, int | float):
        return f"{100 * value:.3g}%"
    return f"a share {value}"


def _data(scenario: Scenario) -> Iterator[str]:
    if scenario.time is None:
        scheme = f"{scenario.folds}-fold cross-validation" if scenario.folds else "split into training and test rows"
        yield f"Each replicate is a fresh {scheme} of the file's {scenario.rows:,} rows."
        return
    covariates = [_covariate(block) for block in scenario.blocks]
    if scenario.cohort:
        covariates.insert(0, "those of the file")
    accrual = ""
    if scenario.trial and scenario.trial.accrual:
        accrual = f", who enter over {_figure(scenario.trial.accrual)} time units"
    yield f"There are {scenario.rows:,} people{accrual}."
    if covariates:
        yield f"Covariates: {_joined(covariates)}."
    yield from _events(scenario)
    yield _censoring(scenario)
    if scenario.entry:
        yield f"People are seen only from time {scenario.entry_text}."


def _covariate(block: CovariateBlock) -> str:
    name, law = block.names[0], block.settings
    if len(block.names) > 1:
        name += f" to {block.names[-1]}"
    match law:
        case laws.Derived():
            words = law.expression
        case laws.Bernoulli():
            words = f"1 with chance {_figure(law.p)}"
        case laws.Randomised():
            words = f"randomised, {_share(law.p)}"
        case laws.Categorical():
            words = text.count(len(law.level_names()), "level")
        case laws.Groups():
            words = f"groups of {law.size:,}"
        case _:
            words = LAW_NAMES.get(law.law, law.law)
    if isinstance(law, laws.RandomCovariate) and (law.ar1 or law.exchangeable):
        words += ", correlated"
    if isinstance(law, laws.DrawnCovariate) and law.per:
        words += f", per {law.per}"
    if law.latent:
        words += ", unobserved"
    return f"{name} ({words})"


def _events(scenario: Scenario) -> Iterator[str]:
    time = scenario.time
    assert time
    sentence = f"Event times are {LAW_NAMES.get(time.law, time.law)}"
    if median := getattr(time, "median", None):
        sentence += f" with baseline median {_figure(median)}"
    yield f"{sentence}."
    if len(time.risk) > _LONGEST_RISK and (names := sorted(scenario.risk.names())):
        yield f"The {_EFFECTS[time.effect]} depends on {_joined(names)}."
    elif time.risk != "0":
        yield f"The {_EFFECTS[time.effect]} is {time.risk}."
    if scenario.parameters:
        values = (f"{name} = {_figure(value)}" for name, value in scenario.parameters.items())
        yield f"Here {_joined(values)}."
    if time.cure:
        yield f"Of all people, {_share(time.cure)} are cured."
    if time.frailty:
        yield f"A frailty has variance {_figure(time.frailty)}."
    if scenario.causes:
        yield f"The main cause competes with {_joined(scenario.causes)}."


def _censoring(scenario: Scenario) -> str:
    censoring, parts = scenario.censoring, []
    if censoring.fraction:
        parts.append(f"{_share(censoring.fraction)} are censored, at {censoring.law} times")
    elif censoring.law and censoring.time:
        word = {"fixed": "at", "uniform": "up to", "exponential": "with mean"}[censoring.law]
        parts.append(f"censoring is {censoring.law} {word} {_figure(censoring.time)}")
    if scenario.has_dependent_censoring:
        parts.append(f"it depends on {text.listing(sorted(scenario.censoring_risk.names()), _MOST_NAMED)}")
    if censoring.end:
        parts.append(f"follow-up ends at {_figure(censoring.end)}")
    if not parts:
        return "Nobody drops out." if scenario.trial else "Nobody is censored."
    sentence = _joined(parts)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _analysis(scenario: Scenario, solve: Solve | None) -> Iterator[str]:
    evaluate = scenario.evaluate
    if trial := scenario.trial:
        ends = [f"{trial.events:,} events"] if trial.events else []
        if solve and solve.setting == "trial.events":
            ends = ["the events that the search finds"]
        if solve and solve.setting == "trial.date":
            ends.append("the date that the search finds")
        elif trial.date:
            ends.append(f"date {_figure(trial.date)}")
        yield f"The trial ends at {' or '.join(ends)}."
        if trial.looks:
            yield f"It may stop at {_joined(map(_share, trial.looks))} of the events."
    verb = "method is" if len(scenario.methods) == 1 else "methods are"
    yield f"The {verb} {_joined(map(_method, scenario.methods))}."
    if scenario.estimands:
        meanings = [meaning_of(scenario, wanted) for wanted in scenario.estimands]
        yield f"{'The estimand is' if len(meanings) == 1 else 'The estimands are'} {_joined(meanings)}."
    if any(method.targets for method in scenario.methods):
        level = "with the given bounds" if trial and trial.bounds else f"at {_share(evaluate.alpha)}"
        yield f"Tests are {SIDES[evaluate.side]} {level}."
    if evaluate.metrics:
        yield f"Scores: {_joined(METRICS[name].title for name in evaluate.metrics)}."


def _method(method: ResolvedMethod) -> str:
    """With only the settings that the study gives."""
    given = {
        key: value for table in (method.steps, method.settings) for key, value in table if key in table.model_fields_set
    }
    given["model"] = method.settings.model
    if given == {"model": method.label}:
        return method.label
    return f"{method.label} ({method_in_words(given, _MOST_NAMED)})"


def _extent(study: Study, scenario: Scenario) -> Iterator[str]:
    if study.solve:
        yield _search(study.solve)
    replicates = text.count(study.replicates, "replicate")
    if not study.factors:
        yield f"The study has {replicates}."
        return
    factors = (
        f"{factor_in_sentence(factor.name)} ({text.listing(map(level_text, factor.levels), 4)})"
        for factor in study.factors
    )
    scenarios = text.count(len(study.scenarios), "scenario")
    yield f"This is number {scenario.number:,} of {scenarios} over {_joined(factors)}, with {replicates} each."


def _search(solve: Solve) -> str:
    low, high = solve.ends
    goal = f"the {solve.stat} of {solve.method} is {_figure(solve.target)}"
    return f"A search from {low:,} to {high:,} finds {factor_in_sentence(solve.setting)} at which {goal}."
