"""What a report says of the covariates that methods keep."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from survtui import text
from survtui.present.factor_words import factor_title
from survtui.present.labels import level_text, title_of
from survtui.present.selections import most_selected
from survtui.report import figures
from survtui.report.document import Figure, Heading, Part, Table
from survtui.report.results import MOST_PANELS, MOST_ROWS, of_the_first
from survtui.results.run import Results
from survtui.results.scenario import ScenarioResults
from survtui.results.summary import Summary
from survtui.study.loading import Study
from survtui.study.support import Support

_MOST_TERMS = 10
_TRUE_MARK = "*"


class _Selection(NamedTuple):
    """One method in one scenario."""

    scenario: ScenarioResults
    method: str
    shares: dict[str, Summary]
    true: list[str]  # its terms that matter, where that is known

    def share(self, term: str) -> float:
        return self.shares[term].est if term in self.shares else 0.0


def selections_section(results: Results, study: Study | None) -> Iterator[Part]:
    selections = [
        _Selection(scenario, method, shares, _true_terms(study, scenario, method))
        for scenario in results.scenarios[:MOST_ROWS]
        for method, shares in most_selected(scenario).items()
    ]
    if selections:
        yield Heading(3, "Selected covariates")
        yield _table(results, selections)
        yield _figure(results, selections)


def _true_terms(study: Study | None, results: ScenarioResults, label: str) -> list[str]:
    if study is None:
        return []
    scenario = study.scenarios[results.index]
    support = Support(scenario)
    terms = next(method.terms for method in scenario.methods if method.label == label)
    origins = {term.name: support.behind(term.expression.names()) for term in terms}
    return [name for name, own in origins.items() if own and own <= support.true]


def _table(results: Results, selections: list[_Selection]) -> Table:
    """The terms that matter come first, and then those that are kept most often."""
    totals: Counter[str] = Counter()
    for each in selections:
        totals.update({term: share.est for term, share in each.shares.items()})
    true = [term for each in selections for term in each.true]
    terms = list(dict.fromkeys([*true, *(term for term, _ in totals.most_common())]))
    rows = [[*map(factor_title, results.manifest.factors), "Method", *terms[:_MOST_TERMS]]]
    for each in selections:
        shares = [f"{100 * each.share(term):.0f}{_TRUE_MARK * (term in each.true)}" for term in terms[:_MOST_TERMS]]
        rows.append([*map(level_text, each.scenario.info.levels), each.method, *shares])
    caption = f"The percentage of fits that keep each covariate{of_the_first(results, MOST_ROWS)}."
    if errors := [share.error for each in selections for share in each.shares.values() if share.error > 0]:
        caption += f" The largest MCSE is {100 * max(errors):.1f}."
    if true:
        caption += f" {_TRUE_MARK} marks a covariate that truly matters."
    if len(terms) > _MOST_TERMS:
        caption += f" summary.csv has {text.count(len(terms) - _MOST_TERMS, 'more covariate')}."
    return Table(caption, rows)


def _figure(results: Results, selections: list[_Selection]) -> Figure:
    methods = len({each.method for each in selections})
    scenarios = max(1, MOST_PANELS // methods)
    shown = [each for each in selections if each.scenario.index < scenarios] or selections[:1]
    drawn = {
        f"{title_of(each.scenario)}\n{each.method}".replace(", ", "\n").strip(): [
            (term, each.share(term), term in each.true) for term in list(each.shares)[:_MOST_TERMS]
        ]
        for each in shown
    }
    caption = f"The covariates that are selected most often, at most {_MOST_TERMS}{of_the_first(results, scenarios)}."
    if any(each.true for each in shown):
        caption += " Those in orange truly matter."
    return Figure(caption, figures.selection_bars(drawn))
