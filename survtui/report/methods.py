"""The methods section, in the order that Morris, White and Crowther (2019) recommend."""

from collections.abc import Iterator

from survtui import text
from survtui.engine import provenance
from survtui.evaluate.measures import MEASURES
from survtui.present.labels import level_text
from survtui.report.document import Bullets, Heading, Paragraph, Part
from survtui.report.solutions import search_section
from survtui.report.trial import design_section
from survtui.results.run import Results
from survtui.study.catalog import METRICS, Output
from survtui.study.factors import Key
from survtui.study.laws import Groups
from survtui.study.loading import Study
from survtui.study.scenario import Cause, Scenario
from survtui.study.settings import Table
from survtui.study.steps import Steps

_EFFECTS = {
    "ph": "multiplies the hazard by exp(risk)",
    "aft": "multiplies the event time by exp(-risk)",
    "subdistribution": "multiplies the subdistribution hazard by exp(risk)",
}


def methods_section(study: Study, results: Results) -> Iterator[Part]:
    first = study.scenarios[0]
    varied = {key for factor in study.factors for key in factor.varied_keys()}
    solved_values = {scenario.solved_value for scenario in results.scenarios}
    if study.solve and (len(solved_values) > 1 or None in solved_values):
        varied.add(study.solve.key)
    yield Heading(2, "Methods")
    yield Heading(3, "Aims")
    yield Paragraph(study.description or f"To assess {text.listing(results.manifest.methods, 100)}.")

    yield Heading(3, "Data-generating mechanism")
    is_read_alike = provenance.is_this_revision(results.manifest.numerics)
    if first.time:
        yield from _simulated(first, varied, _source(first, is_read_alike))
    else:
        yield from _resampled(first, varied, is_read_alike)
    counts = sorted({scenario.count for scenario in results.scenarios})
    each = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    stopping = f" A scenario stopped once its Monte Carlo error was at most {first.evaluate.precision}."
    design = f"{text.count(len(study.scenarios), 'scenario')}, with {each} replicates each, from the seed {study.seed}"
    yield Paragraph(f"The study has {design}.{stopping if first.evaluate.precision else ''}")
    if study.factors:
        yield Paragraph("The scenarios are all combinations of these factors.")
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
    methods = {method.label: method for scenario in reversed(study.scenarios) for method in scenario.methods}
    yield Bullets(
        [
            f"{label}: {'It varies by scenario.' if ('methods', label, 'model') in varied else method.model.help} "
            f"({_settings(method.settings, ('methods', label), varied)}){_steps(method.steps)}"
            for label, method in methods.items()
        ]
    )
    yield Heading(3, "Performance measures")
    yield from _performance(first)


def _steps(steps: Steps) -> str:
    sentences = []
    if steps.cause:
        sentences.append(f"The event is the competing cause {steps.cause}.")
    if steps.where:
        sentences.append(f"It uses the rows where {steps.where}.")
    if not steps.entry:
        sentences.append("It ignores the entry times.")
    if steps.strata:
        sentences.append(f"It is stratified by {text.listing(steps.strata)}.")
    if steps.weights:
        sentences.append(f"Rows are weighted by {steps.weights}.")
    if steps.propensity:
        terms = text.listing(map(str, steps.propensity.get("terms", ["the other covariates"])))
        sentences.append(
            f"Rows have stabilised inverse probability weights from a logistic regression of {steps.propensity['of']} "
            f"on {terms}, which are treated as known."
        )
    if steps.cluster:
        sentences.append(f"Standard errors are robust to clustering by {steps.cluster}.")
    elif steps.weights or steps.propensity:
        sentences.append("Standard errors are robust.")
    return "".join(f" {sentence}" for sentence in sentences)


def _estimand(results: Results, name: str) -> str:
    values = [text.number(scenario.true_value(name)) for scenario in results.scenarios]
    origin = "as typed" if name in results.manifest.scenarios[0].true else "worked out from the mechanism"
    true = values[0] if len(set(values)) == 1 else "in the tables, for each scenario"
    return f"{name}: {results.manifest.estimands[name].meaning}. Its true value, {origin}, is {true}."


def _settings(table: Table, where: Key, varied: set[Key], *left_out: str) -> str:
    shown = []
    for name, value in table:
        if name in left_out or value is False:
            continue
        if (*where, name) in varied:
            shown.append(f"{name} varies")
        elif value not in (None, [], "0") and (
            value != 0 or name in ("mean", "low", "meanlog", *table.model_fields_set)
        ):
            shown.append(f"{name} = {', '.join(map(level_text, value if isinstance(value, list) else [value]))}")
    return "; ".join(shown)


def _source(scenario: Scenario, is_read_alike: bool) -> str:
    """Another revision may have taken other rows and columns from the file than are read from it now."""
    cohort = scenario.cohort
    if cohort is None or not is_read_alike:
        return "the complete rows of a data file"
    covariates = text.listing([name for name in cohort.variables if name not in cohort.hidden], 40)
    return f"{len(cohort.row_numbers):,} complete rows of a data file, with the covariates {covariates}"


def _simulated(scenario: Scenario, varied: set[Key], source: str) -> Iterator[Part]:
    censoring = scenario.censoring
    size = "varies in size" if ("data", "n") in varied else f"has {scenario.rows:,} rows"
    share = "a varying share" if ("data", "test") in varied else f"{scenario.test_rows / scenario.rows:.0%}"
    held_out = (
        f", and {share} of its rows are held out for testing"
        if scenario.test_rows or ("data", "test") in varied
        else ""
    )
    if scenario.further_rows and ("data", "test") not in varied:
        held_out = f", and {scenario.further_rows:,} further rows are drawn for testing"
    yield Paragraph(f"Each data set {size}{held_out}.")
    if scenario.test_rows and scenario.estimands:
        yield Paragraph("Estimates and tests use all the rows. Only predictions use the split.")
    items = [f"Covariates are drawn with replacement from {source}."] if scenario.cohort else []
    for block in scenario.blocks:
        names = block.names[0] if len(block.names) == 1 else f"{block.names[0]} to {block.names[-1]}"
        items.append(f"{names}: {_settings(block.settings, ('covariates', block.key), varied, 'count')}.")
        if block.is_changing:
            items[-1] += " It changes with the time t."
        if isinstance(block.settings, Groups):
            items[-1] += " A covariate that is drawn per group has one value for all its rows."
    items += _events(scenario, varied)
    if fixed := [
        f"{name} = {value:g}" for name, value in scenario.parameters.items() if ("parameters", name) not in varied
    ]:
        items.append(f"Parameters: {'; '.join(fixed)}.")
    solved = " The censoring time is solved to give that expected fraction." if censoring.fraction is not None else ""
    items.append(f"Censoring: {_settings(censoring, ('censoring',), varied) or 'none'}.{solved}")
    yield Bullets(items)


def _cause(cause: Cause, where: Key, title: str, varied: set[Key]) -> list[str]:
    time = cause.settings
    formula = "" if (*where, "law") in varied else f" {type(time).__doc__}"
    effect = "acts in a way that varies" if (*where, "effect") in varied else _EFFECTS[time.effect]
    risk = "varies by scenario" if (*where, "risk") in varied else f"is {time.risk}"
    return [f"{title}: {_settings(time, where, varied, 'risk', 'effect')}.{formula}", f"The risk {risk}. It {effect}."]


def _events(scenario: Scenario, varied: set[Key]) -> Iterator[str]:
    main = scenario.simulated_causes[0]
    yield from _cause(main, ("time",), "Event times", varied)
    for name, cause in zip(scenario.causes, scenario.competing):
        yield " ".join(_cause(cause, ("competing", name), f"Competing cause {name}", varied))
    if main.settings.effect == "subdistribution":
        yield "Whoever does not have the main cause has the earliest competing one."
    elif scenario.competing:
        yield "These hazards are cause-specific, and the earliest cause happens."
    if scenario.entry or ("data", "entry") in varied:
        entry = "a time that varies by scenario" if ("data", "entry") in varied else scenario.entry_text
        yield f"Delayed entry: at {entry}. People who leave before then are never seen, and are not among the rows."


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
            items.append(f"{factor.name}: {', '.join(map(level_text, factor.levels))}")
            continue
        for level, change in zip(factor.levels, factor.changes):
            settings = "; ".join(f"{'.'.join(key)} = {value}" for key, value in change.items())
            items.append(f"{factor.name} = {level}: {settings or 'the settings above'}")
    return items


def _performance(scenario: Scenario) -> Iterator[Part]:
    items = [f"{METRICS[name].title}: {METRICS[name].help}" for name in scenario.evaluate.metrics]
    if "auc_median" in scenario.evaluate.metrics and scenario.evaluate.compare:
        items.append("DeLong's paired test of two ROC areas: its mean p-value, and how often p < 0.05.")
    if any(METRICS[name].timed for name in scenario.evaluate.metrics) and scenario.evaluate.horizon is None:
        items.append("The horizon is each scenario's median time of the events that are observed.")
    if scenario.evaluate.estimate:
        titles = [measure.title for measure in MEASURES.values() if not measure.paired and not measure.of_stops]
        items.append(f"For each estimand: {'; '.join(titles)}.")
    if scenario.trial:
        items.append(
            "For each test: its power, the share of trials that stop at each look, and their duration and size."
        )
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
