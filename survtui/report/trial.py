"""What a report says of a trial: its design, and its power by each look."""

from collections.abc import Iterator

from survtui import text
from survtui.engine.cautions import on_shortfall
from survtui.engine.preview import ScenarioFacts, scenario_facts
from survtui.present import design, plots
from survtui.present.labels import scenario_title
from survtui.present.notes import SIDES
from survtui.present.sheet import Entry, factor_fields
from survtui.report import figures
from survtui.report.document import Figure, Heading, Paragraph, Part, Table
from survtui.report.results import references_in
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup
from survtui.study.loading import Study
from survtui.study.scenario import Scenario
from survtui.study.trial import Trial

_MOST_SCENARIOS = 12
_SPENDING = {
    "obrien_fleming": "Lan and DeMets' O'Brien-Fleming-like function",
    "pocock": "Lan and DeMets' Pocock-like function",
    "hwang_shih_decani": "Hwang, Shih and DeCani's function",
}


def design_section(study: Study, results: Results) -> Iterator[Part]:
    trials = [scenario for scenario in study.scenarios if scenario.trial]
    if study.solve:
        trials = [scenario for scenario in trials if results.scenarios[scenario.number - 1].solved_value is not None]
    if not trials:
        return
    yield Heading(3, "Trial design")
    shown = trials[:_MOST_SCENARIOS]
    facts = [scenario_facts(study, scenario.number) for scenario in shown]
    yield Paragraph(" ".join(_designs(shown, facts, results)))
    factors = factor_fields(results.manifest.factors, [scenario.levels for scenario in shown])
    tables = []
    for scenario, own in zip(shown, facts):
        headings, *looks = design.looks_table(own.looks, scenario.evaluate.side)
        entry = Entry(ScenarioGroup(scenario.levels, []))
        levels = {field.title: field.show(entry).value for field in factors}
        tables += [levels | dict(zip(map(str.capitalize, headings), look)) for look in looks]
    columns = list(dict.fromkeys(heading for look in tables for heading in look))
    yield Table("The planned analyses.", [columns, *([look.get(name, "–") for name in columns] for look in tables)])
    yield Paragraph(design.note_on(shown) + _only_the_first(len(trials)))


def _designs(scenarios: list[Scenario], facts: list[ScenarioFacts], results: Results) -> Iterator[str]:
    """What all the scenarios share, and then what each has of its own."""
    sentences = list(map(_in_words, scenarios, facts))
    shared = [sentence for sentence in sentences[0] if all(sentence in own for own in sentences)]
    if shared:
        yield " ".join(shared)
    names: dict[str, list[str]] = {}
    for scenario, own in zip(scenarios, sentences):
        if rest := " ".join(sentence for sentence in own if sentence not in shared):
            names.setdefault(rest, []).append(scenario_title(results.manifest.factors, scenario.levels))
    for rest, titles in names.items():
        yield f"{rest[:-1]} ({'; '.join(titles)})."


def _only_the_first(scenarios: int) -> str:
    if scenarios <= _MOST_SCENARIOS:
        return ""
    return f" These are the first {_MOST_SCENARIOS} of {scenarios:,} scenarios."


def _in_words(scenario: Scenario, facts: ScenarioFacts) -> list[str]:
    trial, evaluate = scenario.trial, scenario.evaluate
    assert trial
    ends = []
    if trial.events:
        ends.append(f"at {trial.events:,} events")
    if trial.date:
        ends.append(f"at time {trial.date:g}")
    final = ends[0] if len(ends) == 1 else f"{' or '.join(ends)}, whichever comes first"
    shortfall = on_shortfall(scenario, facts)
    if shortfall:
        final = f"planned {final}"
    sentences = [f"{scenario.rows:,} people enter {_accrual(trial)}.", f"The final analysis is {final}."]
    if trial.looks:
        sentences.append(f"Interim looks are at {text.joined(trial.interim_events(), 20)} events.")
    if shortfall:
        sentences.append(f"But {shortfall}")
    if trial.bounds:
        sentences.append(f"Tests are {SIDES[evaluate.side]} against the given bounds.")
    else:
        sentences.append(f"Tests are {SIDES[evaluate.side]} at the level {evaluate.alpha:g}.")
    if trial.looks and not trial.bounds:
        gamma = "" if trial.gamma is None else f", with parameter {trial.gamma:g}"
        sentences.append(f"That is spent by the share of events, following {_SPENDING[trial.spending]}{gamma}.")
    if trial.futility:
        sentences.append("Stopping for futility is obeyed, and is non-binding: the bounds ignore it.")
    return sentences


def _accrual(trial: Trial) -> str:
    if not trial.accrual:
        return "at once"
    if not trial.accrual_breaks:
        return f"at an even rate up to time {trial.accrual:g}"
    rates, breaks = (
        text.listing(f"{value:g}" for value in values) for values in (trial.accrual_rates, trial.accrual_breaks)
    )
    return f"up to time {trial.accrual:g}, at relative rates of {rates} that change at time {breaks}"


def power_curves(results: Results) -> Iterator[Part]:
    trials = [scenario for scenario in results.scenarios if scenario.info.analyses > 1 and scenario.count]
    if curves := list(map(plots.power_by_look, trials[:_MOST_SCENARIOS])):
        caption = "Power by look: the share of trials that have rejected by each look. Bars are ± 1.96 MCSE."
        caption += references_in(curves) + _only_the_first(len(trials))
        yield Figure(caption, figures.panels(curves, "Cumulative power"))
