"""What a report says of a trial: its design, and its operating characteristics."""

from collections.abc import Iterator

from survtui import text
from survtui.core.columns import Kind
from survtui.engine.preview import scenario_facts
from survtui.present import design, operating, plots
from survtui.present.labels import name_of
from survtui.report import figures
from survtui.report.document import Figure, Heading, Paragraph, Part, Table
from survtui.results.run import Results
from survtui.study.loading import Study
from survtui.study.scenario import Scenario
from survtui.study.trial import Trial

_MOST_SCENARIOS = 12
_SPENDING = {
    "obrien_fleming": "Lan and DeMets' O'Brien-Fleming-like function",
    "pocock": "Lan and DeMets' Pocock-like function",
    "hwang_shih_decani": "Hwang, Shih and DeCani's function",
}
_SIDES = {"two": "two-sided", "benefit": "one-sided for benefit,", "harm": "one-sided for harm,"}


def design_section(study: Study, results: Results) -> Iterator[Part]:
    trials = [scenario for scenario in study.scenarios if scenario.trial]
    if study.solve:
        trials = [scenario for scenario in trials if results.scenarios[scenario.number - 1].solved_value is not None]
    if not trials:
        return
    yield Heading(3, "Trial design")
    said = None
    for scenario in trials[:_MOST_SCENARIOS]:
        name, words = name_of(results.scenarios[scenario.number - 1]), _in_words(scenario)
        if words != said:
            yield Paragraph(words if said is None else f"With {name}: {words}")
            said = words
        looks = design.looks_table(scenario_facts(study, scenario.number).looks, scenario.evaluate.side)
        yield Table(f"Analyses, with {name}." if name else "Analyses.", looks)
    yield Paragraph(design.NOTE + _only_the_first(len(trials)))


def _only_the_first(scenarios: int) -> str:
    if scenarios <= _MOST_SCENARIOS:
        return ""
    return f" These are the first {_MOST_SCENARIOS} of {scenarios:,} scenarios."


def _in_words(scenario: Scenario) -> str:
    trial, evaluate = scenario.trial, scenario.evaluate
    assert trial
    ends = []
    if trial.events:
        ends.append(f"at {trial.events:,} events")
    if trial.date:
        ends.append(f"at time {trial.date:g}")
    final = ends[0] if len(ends) == 1 else f"{' or '.join(ends)}, whichever comes first"
    sentences = [f"{scenario.rows:,} people enter {_accrual(trial)}.", f"The final analysis is {final}."]
    if trial.looks:
        sentences.append(f"Interim looks are at {text.listing(trial.interim_events(), 20)} events.")
    if trial.bounds:
        sentences.append(f"Tests are {_SIDES[evaluate.side]} against the given bounds.")
    else:
        sentences.append(f"Tests are {_SIDES[evaluate.side]} at the level {evaluate.alpha:g}.")
    if trial.looks and not trial.bounds:
        gamma = "" if trial.gamma is None else f", with gamma = {trial.gamma:g}"
        sentences.append(f"That is spent by the share of events, following {_SPENDING[trial.spending]}{gamma}.")
    if trial.futility:
        sentences.append("Stopping for futility is obeyed, and is non-binding: the bounds ignore it.")
    return " ".join(sentences)


def _accrual(trial: Trial) -> str:
    if not trial.accrual:
        return "at once"
    if not trial.accrual_breaks:
        return f"at an even rate up to time {trial.accrual:g}"
    rates, breaks = (
        text.listing(f"{value:g}" for value in values) for values in (trial.accrual_rates, trial.accrual_breaks)
    )
    return f"up to time {trial.accrual:g}, at relative rates of {rates} that change at time {breaks}"


def operating_section(results: Results) -> Iterator[Part]:
    trials = [scenario for scenario in results.scenarios if scenario.layout.of_kind(Kind.STOP) and scenario.count]
    if not trials:
        return
    yield Heading(3, operating.TITLE)
    for scenario in trials[:_MOST_SCENARIOS]:
        name = name_of(scenario)
        yield Table(f"With {name}." if name else f"{operating.TITLE}.", operating.operating_table(scenario))
    yield Paragraph(operating.NOTE + _only_the_first(len(trials)))
    curves = [plots.power_by_look(scenario) for scenario in trials[:_MOST_SCENARIOS] if scenario.info.analyses > 1]
    if curves:
        caption = "The power curve: the share of trials that have rejected by each look. Bars are ± 1.96 MCSE."
        yield Figure(caption, figures.panels(curves, "Cumulative power"))
