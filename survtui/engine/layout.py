"""Which numbers a scenario's replicates produce."""

from survtui.store.manifest import CENSORED, Layout, Series
from survtui.study.catalog import METRICS, Output
from survtui.study.scenario import Scenario


def layout_of(scenario: Scenario) -> Layout:
    columns, selections = [CENSORED], []
    for method in scenario.methods:
        outputs = method.model.outputs
        columns += [
            Series(method.label, "", "", name) for name in scenario.evaluate.metrics if METRICS[name].needs in outputs
        ]
        columns += [Series(method.label, "", term, stat) for term in method.estimated for stat in ("estimate", "se")]
        if Output.SELECTION in outputs:
            columns.append(Series(method.label, "", "", "selected"))
            selections.append((method.label, tuple(term.name for term in method.terms)))
    if "auc_median" in scenario.evaluate.metrics:
        columns += [Series(first, second, "", "delong_p") for first, second in scenario.evaluate.compare]
    return Layout(tuple(columns), tuple(selections))
