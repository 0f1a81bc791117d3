"""The methods section, in the order that Morris, White and Crowther (2019) recommend."""

from collections.abc import Iterator, Sequence
from typing import Any

from survtui import text
from survtui.engine import provenance
from survtui.evaluate.measures import MEASURES
from survtui.present.factor_words import factor_in_sentence, factor_title
from survtui.present.labels import level_text
from survtui.present.method_words import method_in_words, value_text
from survtui.report.document import Bullets, Heading, Paragraph, Part
from survtui.report.mechanism import either, simulated_data
from survtui.report.solutions import goal_of_search, search_section
from survtui.report.trial import design_section
from survtui.results.run import Results
from survtui.study.catalog import METRICS, MODELS, Output
from survtui.study.factors import Key
from survtui.study.loading import Study
from survtui.study.scenario import ResolvedMethod, Scenario

_MOST_VARIANTS = 6
_BY_LIKELIHOOD = "It is fitted by maximum likelihood."
_AFT = "It is an accelerated failure time model, fitted by maximum likelihood."
_BEYOND_THE_NAME = {
    "weibull": _BY_LIKELIHOOD,
    "exponential": _BY_LIKELIHOOD,
    "lognormal": _AFT,
    "loglogistic": _AFT,
    "gamma": _AFT,
    "spline": "Its hazards are proportional, and its log cumulative hazard is a spline in log time.",
    "ann": "It has one logistic hidden layer, is fitted to the observed times, and ignores censoring.",
    "deepsurv": "It has one tanh hidden layer, and is fitted by the Cox partial likelihood.",
    "forest": "Its trees split by the log-rank statistic.",
    "maxcombo": "It takes the most extreme of these tests, with a p-value that allows for the choice.",
    "truth": "No method can be expected to predict better.",
    "cox_draw": "The time is Weibull. This reproduces the tables of Mokarram et al. (2017).",
}


def methods_section(study: Study, results: Results) -> Iterator[Part]:
    first = study.scenarios[0]
    ran = [each for each, own in zip(study.scenarios, results.scenarios) if own.solved_value is not None]
    scenarios = ran or study.scenarios  # one without a solution has only a stand-in for the setting
    varied = {key for factor in study.factors for key in factor.varied_keys()}
    if study.solve:
        varied.add(study.solve.key)
    yield Heading(2, "Methods")
    yield Heading(3, "Aims")
    yield Paragraph(study.description.replace("`", "") or _default_aim(study, results))

    yield Heading(3, "Data-generating mechanism")
    is_read_alike = provenance.is_this_revision(results.manifest.numerics)
    if first.time:
        yield from simulated_data(scenarios, _source(first, is_read_alike))
    else:
        yield from _resampled(first, varied, is_read_alike)
    if study.solve and not ran:
        yield Paragraph(f"No solution is known, so {factor_in_sentence(study.solve.setting)} above is only a stand-in.")
    yield Paragraph(" ".join(_extent(study, results)))
    if study.factors:
        yield Bullets(_factors(study))

    yield from search_section(results)
    yield from design_section(study, results)
    yield Heading(3, "Estimands")
    if tested := dict.fromkeys(method.term_names[0] for method in first.methods if Output.TEST in method.model.outputs):
        yield Paragraph(f"The tests are of no difference in survival by {text.listing(tested)}.")
    if results.manifest.estimands:
        yield Bullets([_estimand(results, name) for name in results.manifest.estimands])
    if first.evaluate.metrics:
        predicts = [METRICS[name].needs_test_rows for name in first.evaluate.metrics]
        targets = []
        if any(predicts):
            targets.append("prediction for rows that were not used in fitting")
        if not all(predicts):
            targets.append("the set of covariates that a model keeps")
        yield Paragraph(f"The metrics assess {', and '.join(targets)}.")

    yield Heading(3, "Methods of analysis")
    uses: dict[str, list[ResolvedMethod]] = {}
    for method in (method for scenario in scenarios for method in scenario.methods):
        uses.setdefault(method.label, []).append(method)
    yield Bullets([f"{label}: {_method(methods, bool(first.causes))}" for label, methods in uses.items()])
    yield Heading(3, "Performance measures")
    yield from _performance(first, either(each.evaluate.horizon for each in scenarios))


def _default_aim(study: Study, results: Results) -> str:
    first, methods = study.scenarios[0], text.joined(list(results.manifest.methods), 100)
    criteria = [METRICS[name].title for name in first.evaluate.metrics]
    if estimands := list(results.manifest.estimands):
        criteria.insert(0, f"bias, precision and coverage in estimating {text.joined(estimands)}")
    elif not criteria:
        criteria = ["power"]
    if study.solve:
        aim = f"To find {goal_of_search(results)}"
    elif first.trial:
        aim = f"To find the power and the duration of a trial that is analysed by {methods}"
    else:
        aim = f"To {'compare' if len(results.manifest.methods) > 1 else 'assess'} {methods} by {text.joined(criteria)}"
    if study.factors:
        aim += f", across levels of {text.joined([factor_in_sentence(factor.name) for factor in study.factors])}"
    return f"{aim}."


def _extent(study: Study, results: Results) -> Iterator[str]:
    counts = sorted({scenario.count for scenario in results.scenarios})
    replicates = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    extent = f"{replicates} replicates"
    if study.factors:
        extent = f"{text.count(len(study.scenarios), 'scenario')}, with {extent} each"
    yield f"The study has {extent}, from the seed {study.seed}."
    if precision := study.scenarios[0].evaluate.precision:
        yield f"A scenario stopped once its Monte Carlo error was at most {precision}."
    if len(study.factors) > 1:
        yield "The scenarios are all combinations of these factors."
    elif study.factors:
        yield "The scenarios are the levels of one factor."


def _method(uses: Sequence[ResolvedMethod], has_competing_causes: bool) -> str:
    """`uses` are one method in every scenario. A number is given with all the values that it takes."""
    variants: dict[str, list[dict[str, Any]]] = {}
    remarks: dict[str, None] = {}
    for method in dict.fromkeys(uses):
        table = {**dict(method.steps), **dict(method.settings)}
        if not table.get("terms") and method.model.uses_covariates and not method.model.needs_truth:
            table["terms"] = list(method.term_names)
        but_for_numbers = {key: "" if _is_amount(value) else value for key, value in table.items()}
        variants.setdefault(repr(but_for_numbers), []).append(table)
        remarks |= dict.fromkeys(_remarks_on(method, has_competing_causes))
    descriptions = []
    for tables in list(variants.values())[:_MOST_VARIANTS]:
        varying = [key for key, value in tables[0].items() if any(table[key] != value for table in tables)]
        merged = tables[0] | {key: either(table[key] for table in tables) for key in varying}
        descriptions.append(f"{method_in_words(merged)}.")
    if len(variants) > _MOST_VARIANTS:
        descriptions.append("as the factors above say.")
    return " ".join([" In other scenarios: ".join(descriptions), *remarks])


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _remarks_on(method: ResolvedMethod, has_competing_causes: bool) -> Iterator[str]:
    steps = method.steps
    model = method.settings.model
    if model not in MODELS:
        yield method.model.help
    elif model in _BEYOND_THE_NAME:
        yield _BEYOND_THE_NAME[model]
    if has_competing_causes and model in ("kaplan_meier", "cox"):
        yield "Competing events count as censoring."
    if getattr(method.settings, "firth", False):
        yield "Its intervals and tests come from the profile of the penalised likelihood."
    if steps.propensity:
        yield "The weights are stabilised, come from a logistic regression, and are treated as known."
    if (steps.weights or steps.propensity) and not steps.cluster:
        yield "Standard errors are robust."
    for estimand, term in (method.settings.estimate or {}).items():
        yield f"Its estimate for {term} is scored on the estimand “{estimand}”."


def _estimand(results: Results, name: str) -> str:
    values = [text.number(value) for each in results.scenarios if (value := each.true_value(name)) is not None]
    origin = "as typed" if name in results.manifest.scenarios[0].true else "worked out from the mechanism"
    true = (either(values) or "not known yet") if len(set(values)) <= 4 else "in the tables, for each scenario"
    return f"{name}: {results.manifest.estimands[name].meaning}. Its true value, {origin}, is {true}."


def _source(scenario: Scenario, is_read_alike: bool) -> str:
    """Another revision may have taken other rows and columns from the file than are read from it now."""
    cohort = scenario.cohort
    if cohort is None or not is_read_alike:
        return "the complete rows of a data file"
    covariates = text.listing([name for name in cohort.variables if name not in cohort.hidden], 40)
    return f"{len(cohort.row_numbers):,} complete rows of a data file, with the covariates {covariates}"


def _resampled(scenario: Scenario, varied: set[Key], is_read_alike: bool) -> Iterator[Part]:
    cohort = scenario.cohort
    assert cohort
    scheme = "cross-validation" if scenario.folds else "split"
    if not {("data", "folds"), ("data", "test")} & varied:
        if scenario.folds:
            scheme = f"{scenario.folds}-fold cross-validation"
        elif is_read_alike and cohort.units is None:
            scheme = f"split that holds out {scenario.test_rows:,} rows"
    source = _source(scenario, is_read_alike)
    if is_read_alike:
        source += f", and {cohort.data.events:,} events"
    sentences = [f"The data are {source}. Each replicate is a fresh {scheme}, stratified on the event."]
    if cohort.units is not None:
        sentences.append("The rows of a subject or a cluster stay together.")
    sentences.append("Scaling, selection and tuning see the training rows only.")
    if cohort.reading.entry:
        sentences.append(f'Each row is at risk from its time in column "{cohort.reading.entry}".')
    if is_read_alike:
        sentences += cohort.notices
    yield Paragraph(" ".join(sentences))


def _factors(study: Study) -> list[str]:
    items = []
    for factor in study.factors:
        if not factor.labelled:
            items.append(f"{factor_title(factor.name)}: {text.joined([*map(level_text, factor.levels)], 100)}.")
            continue
        for level, change in zip(factor.levels, factor.changes):
            settings = [f"{factor_title('.'.join(key))}: {value_text(value)}." for key, value in change.items()]
            items.append(f"Level {level} of {factor.name}. {' '.join(settings) or 'The settings above.'}")
    return items


def _performance(scenario: Scenario, horizons: str) -> Iterator[Part]:
    items = [f"{METRICS[name].title}: {METRICS[name].help}" for name in scenario.evaluate.metrics]
    if "auc_median" in scenario.evaluate.metrics and scenario.evaluate.compare:
        items.append("DeLong's paired test of two ROC areas: its mean p-value, and how often p < 0.05.")
    if any(METRICS[name].timed for name in scenario.evaluate.metrics):
        median = "each scenario's median time of the events that are observed"
        items.append(f"The horizon is {f'time {horizons}' if horizons else median}.")
    if scenario.evaluate.estimate:
        titles = [measure.title for measure in MEASURES.values() if not measure.paired and not measure.of_stops]
        items.append(f"For each estimand: {'; '.join(title[0].lower() + title[1:] for title in titles)}.")
    if scenario.trial:
        stops = " the share of trials that stop at each look," if scenario.trial.looks else ""
        items.append(f"For each test: its power,{stops} and the trials' duration and size.")
    yield Bullets(items)
    error = "Each figure is given with its Monte Carlo standard error (MCSE)."
    if scenario.time is None:
        error = (
            "Resamples of one data set are not independent, so each figure is given with the corrected resampled "
            "standard error of Nadeau and Bengio (2003)."
        )
    yield Paragraph(
        f"{error} A failed fit is counted and left out, and its data set is not redrawn. "
        "Differences are paired, over the replicates in which both methods succeeded."
    )
