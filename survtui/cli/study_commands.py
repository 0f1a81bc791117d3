"""Commands that look at a study without running it."""

import sys

import click

from survtui import text
from survtui.cli import group
from survtui.cli.group import survtui
from survtui.cli.output import announce_compiling, notice, show, show_table


@survtui.command()
def presets() -> None:
    """List the built-in and saved presets, by topic."""
    from survtui.study.presets import list_presets

    rows, topic = [], None
    for preset in list_presets():
        if preset.topic != topic:
            topic = preset.topic
            rows.append([topic.question, ""])
        rows.append([f"  {preset.name}", preset.title + ("" if preset.built_in else " (saved)")])
    show_table(rows)


@survtui.command()
@group.study_argument
@group.set_option
@group.workers_option
@group.plugin_option
def check(study: str, settings: tuple[str, ...], workers: int | None) -> None:
    """Validate a study, and print its censoring, events, true values and expected run time."""
    from survtui.editing.changes import load_study
    from survtui.engine import cautions, preview
    from survtui.engine.checks import check_study
    from survtui.numerics.jit import when_compiling
    from survtui.present import design
    from survtui.present.labels import level_text

    loaded = load_study(study, settings)
    check_study(loaded)
    estimands = list(dict.fromkeys(name for scenario in loaded.scenarios for name in scenario.evaluate.estimate))
    headings = ["scenario", *(factor.column for factor in loaded.factors), "rows", "censored", "events"]
    causes = list(dict.fromkeys(name for scenario in loaded.scenarios for name in scenario.causes))
    headings += [f"{name} events" for name in causes]
    has_entry = any(scenario.entry for scenario in loaded.scenarios)
    if has_entry:
        headings.append("seen")
    rows = [[*headings, "censoring time", "horizon", *(f"true {name}" for name in estimands)]]
    designs: dict[str, list[int]] = {}
    warnings: dict[str, list[int]] = {}
    when_compiling(announce_compiling)
    for scenario in loaded.scenarios:
        facts = preview.scenario_facts(loaded, scenario.number)
        for warning in filter(None, [cautions.on_shortfall(scenario, facts), cautions.on_horizons(loaded, scenario)]):
            warnings.setdefault(warning, []).append(scenario.number)
        if facts.looks:
            designs.setdefault(text.aligned(design.looks_table(facts.looks, scenario.evaluate.side)), []).append(
                scenario.number
            )
        sizes = [f"{facts.rows:,}", f"{facts.censored:.1%}", f"{facts.events:,.0f}"]
        sizes += [f"{facts.competing.get(name, 0):,.0f}" for name in causes]
        if has_entry:
            sizes.append(f"{facts.seen or 1:.0%}")
        solved = [facts.calibration.censoring_time, facts.calibration.horizon, *map(facts.true_values.get, estimands)]
        rows.append([str(scenario.number), *map(level_text, scenario.levels), *sizes, *map(text.number, solved)])
    if cohort := loaded.scenarios[0].cohort:
        notice(*cohort.notices)
    show_table(rows)
    for table, numbers in designs.items():
        show("", f"Analyses of scenario {text.listing(numbers)}", table)
    if designs:
        show(design.note_on(loaded.scenarios))
    for warning, numbers in warnings.items():
        where = f" for scenario {text.listing(numbers)}" if len(numbers) < len(loaded.scenarios) else ""
        show("", f"Warning{where}: {warning}")
    size = f"{text.count(len(loaded.scenarios), 'scenario')} x {text.count(loaded.replicates, 'replicate')}"
    if solve := loaded.solve:
        low, high = solve.ends
        show("", f"{solve.setting} will be searched between {low} and {high}.")
        show(f"The figures above are for the value that is written for it, or for {high} if none is.")
        size += ", after a search"
    show("", f"{size}: {text.count(preview.fits_of(loaded), 'fit')}")
    show(f"Expected run time: about {text.duration(preview.expected_seconds(loaded, workers))}")


@survtui.command()
@group.study_argument
@click.option("--scenario", default=1, metavar="I", help="Counting from 1.")
@click.option("--replicate", default=1, metavar="R", help="Counting from 1.")
@click.option("--look", type=int, metavar="K", help="A trial's data at this analysis. By default the final one.")
@group.seed_option
@group.set_option
@group.plugin_option
def sample(
    study: str, scenario: int, replicate: int, look: int | None, seed: int | None, settings: tuple[str, ...]
) -> None:
    """Write one replicate's data as CSV to standard output."""
    from survtui.editing.changes import load_study
    from survtui.engine import preview
    from survtui.present.sample_table import as_csv

    source = preview.source_of(load_study(study, [*settings, *([] if seed is None else [f"seed={seed}"])]), scenario)
    sys.stdout.writelines(as_csv(preview.draw(source, replicate, look), source.scenario))
