"""Make a run's manifest from its study."""

import hashlib
import socket
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from survtui.core.columns import Layout
from survtui.core.estimates import CURVE_MEASURES
from survtui.engine import provenance
from survtui.evaluate.evaluators import layout_of
from survtui.results.precision import UNSEEN_VALUES
from survtui.store.manifest import EstimandInfo, Manifest, ScenarioInfo, SolveInfo
from survtui.study.catalog import METRICS, Metric
from survtui.study.estimand_words import caveats_on, meaning_of
from survtui.study.loading import Study
from survtui.study.scenario import Scenario, WantedTruth

_MOST_MEANINGS = 4  # of an estimand that factors change


def identity_of(study: Study) -> str:
    return hashlib.sha256(study.identity().encode()).hexdigest()


def _test_ratio(scenario: Scenario) -> float | None:
    """Test rows over training rows, when real data are resampled."""
    if scenario.time:
        return None
    if scenario.folds:
        return 1 / (scenario.folds - 1)
    return scenario.test_rows / (scenario.rows - scenario.test_rows)


def scenario_info(scenario: Scenario, layout: int) -> ScenarioInfo:
    return ScenarioInfo(
        levels=list(scenario.levels),
        layout=layout,
        folds=scenario.folds or 1,
        test_ratio=_test_ratio(scenario),
        true=scenario.typed_values,
        nulls={estimand.name: estimand.null for estimand, _, _ in scenario.estimands if estimand.null},
        alpha=scenario.evaluate.alpha,
        side=scenario.evaluate.side,
        split=(scenario.rows - scenario.test_rows, scenario.test_rows + scenario.further_rows),
        analyses=scenario.trial.analyses if scenario.trial else 0,
        has_given_bounds=bool(scenario.trial and scenario.trial.bounds),
        is_uncensored=scenario.has_dependent_censoring,
    )


def _metric_info(metric: Metric) -> dict[str, Any]:
    traits = {name: getattr(metric, name) for name in ("title", "best", "timed", "weighted", "reads_censored_times")}
    return {**traits, "predicts": metric.needs_test_rows}


def estimand_infos(scenarios: Iterable[Scenario]) -> dict[str, EstimandInfo]:
    found: dict[str, list[tuple[Scenario, WantedTruth]]] = {}
    for scenario in scenarios:
        for wanted in scenario.estimands:
            found.setdefault(wanted.estimand.name, []).append((scenario, wanted))
    return {
        name: EstimandInfo(
            meaning="; or ".join(list(dict.fromkeys(meaning_of(*use) for use in uses))[:_MOST_MEANINGS]),
            caveats=list(dict.fromkeys(caveat for use in uses for caveat in caveats_on(*use)))[:_MOST_MEANINGS],
            is_log_ratio=all(wanted.estimand.measure not in CURVE_MEASURES for _, wanted in uses),
            is_tested=any(wanted.estimand.of or wanted.estimand.null for _, wanted in uses),
        )
        for name, uses in found.items()
    }


def _solve_info(study: Study) -> SolveInfo | None:
    solve = study.solve
    if not solve:
        return None
    return SolveInfo(solve.setting, solve.ends, solve.method, solve.stat, solve.term, solve.target, study.replicates)


def layouts_of(study: Study) -> list[Layout]:
    """One for each scenario. Those with the same methods share theirs."""
    known: dict[object, Layout] = {}
    for scenario in study.scenarios:
        if scenario.methods not in known:
            known[scenario.methods] = layout_of(scenario)
    return [known[scenario.methods] for scenario in study.scenarios]


def manifest_of(study: Study) -> Manifest:
    places: dict[Layout, int] = {}
    scenarios = []
    for scenario, layout in zip(study.scenarios, layouts_of(study)):
        place = places.setdefault(layout, len(places))
        scenarios.append(scenario_info(scenario, place))
    evaluate = study.scenarios[0].evaluate
    return Manifest(
        name=study.name,
        title=study.title,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        host=socket.gethostname(),
        identity=identity_of(study),
        replicates=study.replicates,
        precision=evaluate.precision,
        unseen_values=UNSEEN_VALUES,
        numerics=provenance.numerics(study),
        versions=provenance.versions(),
        plugins={plugin.digest: plugin.name for plugin in provenance.plugin_files(study)},
        data_file=f"data{Path(study.source.name).suffix.lower()}" if study.source else None,
        factors=[factor.column for factor in study.factors],
        methods={
            method.label: {"model": method.settings.model, "ignores_censoring": method.model.ignores_censoring}
            for scenario in study.scenarios
            for method in scenario.methods
        },
        metrics={name: _metric_info(METRICS[name]) for name in evaluate.metrics},
        estimands=estimand_infos(study.scenarios),
        compare=evaluate.compare,
        published=study.published.model_dump() if study.published else None,
        layouts=list(places),
        scenarios=scenarios,
        solve=_solve_info(study),
    )
