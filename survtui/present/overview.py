"""One statistic of a run: its figures, marks, verdict and reference values, which tables and plots draw on."""

import copy
import math
from collections import Counter
from collections.abc import Collection

from survtui import text
from survtui.core.columns import Column, Kind
from survtui.evaluate.best import FEWEST_TO_JUDGE, Ranking
from survtui.evaluate.means import share_mcse, t_quantile
from survtui.present import verdicts
from survtui.present.decimals import BEST_MARK, OFF_MARK, Shown, shown
from survtui.present.labels import solved_text
from survtui.present.notes import notes_on
from survtui.present.published import Published
from survtui.present.stats import Stat, all_columns
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup, grouped
from survtui.results.summary import Summary

_OFTEN, _OFTEN_AMONG_REJECTIONS = 0.01, 0.1


def _is_estimate(row: ScenarioGroup, column: Column) -> bool:
    """A mere test has no true value, and so no side that is known to be wrong."""
    return "value" in row.scenarios[0].estimate_fields(column.method, column.term)


class Overview:
    def __init__(
        self, results: Results, stat: Stat, averaged: Collection[str] = (), rows: list[ScenarioGroup] | None = None
    ) -> None:
        """Overviews that are given the same `rows` share what those have worked out."""
        manifest = results.manifest
        self.results, self.stat = results, stat
        self.factors = [factor for factor in manifest.factors if factor not in averaged]
        self.columns = list(filter(stat.covers, all_columns(results)))
        self.rows = rows or grouped(results.scenarios, averaged)
        self.published = Published(manifest)
        self._with_terms: set[str] = set()  # the methods that have several columns
        self._is_right_way_only = False
        self._rivals = tuple(
            column
            for column in self.columns
            if not column.versus and manifest.methods[column.method]["model"] != "truth"
        )

    @property
    def error_name(self) -> str:
        return "corrected SE" if self.results.resamples_real_data else "MCSE"

    @property
    def drawn_columns(self) -> list[Column]:
        """Pairs have another scale than methods, so a plot has them only if they are all there is."""
        return [column for column in self.columns if not column.versus] or self.columns

    def of_pairs(self) -> "Overview | None":
        """The same, with only the differences between methods, for a plot of their own."""
        pairs = [column for column in self.columns if column.versus]
        if self.stat.kind is not Kind.METRIC or not pairs:
            return None
        return self._for_plots(pairs, self.stat._replace(title=f"Difference in {self.stat.title}", ideal=0))

    def joined_with(self, others: list["Overview"]) -> "Overview":
        """One measure of several terms, for one plot."""
        columns = [column for overview in (self, *others) for column in overview.columns]
        return self._for_plots(columns, self.stat._replace(title=self.stat.short_title, term=""))

    def _for_plots(self, columns: list[Column], stat: Stat) -> "Overview":
        own = copy.copy(self)
        own.columns, own.stat, own._rivals = columns, stat, ()
        counts = Counter(column.method for column in columns)
        own._with_terms = {method for method, count in counts.items() if count > 1}
        return own

    def as_drawn(self, rows: list[ScenarioGroup]) -> "Overview":
        """A plot has no room for remarks, so it leaves out of a power any rejections on the wrong side of the null."""
        if self.stat.stat != "power" or self._is_right_way_only:
            return self
        if not any(_is_estimate(row, each) and self.wrong_way_text(row, each) for row in rows for each in self.columns):
            return self
        own = copy.copy(self)
        own.stat = self.stat._replace(title=self.stat.title.replace(self.stat.short_title, "Right-way power", 1))
        own._is_right_way_only = True
        return own

    def averaged_over(self, factors: Collection[str]) -> "Overview":
        own = copy.copy(self)
        own.factors = [factor for factor in self.results.manifest.factors if factor not in factors]
        own.rows = grouped(self.results.scenarios, factors)
        return own

    def heading(self, column: Column) -> str:
        if not column.versus and column.method in self._with_terms:
            return f"{column.method}, {column.term}"
        if not column.versus:
            return column.method
        if column.kind is Kind.METRIC:
            return f"{column.method} − {column.versus}"
        return f"{column.method} vs {column.versus}"

    def mixes_horizons(self, *rows: ScenarioGroup) -> bool:
        """Scores at different horizons answer different questions, so nothing may join them."""
        return self.stat.is_timed and len({horizon for row in rows for horizon in row.horizons}) > 1

    def cell(self, row: ScenarioGroup, column: Column) -> Summary | None:
        if self.mixes_horizons(row):
            return None
        cell = row.cell(column)
        if cell and self._is_right_way_only and _is_estimate(row, column):
            power = max(0.0, cell.est - row.wrong_way_share(column))
            return cell._replace(est=power, mcse=share_mcse(power, cell.n_ok))
        return cell

    def notes(self, rows: list[ScenarioGroup], with_missing: bool = True) -> list[str]:
        notes = list(notes_on(self.results.manifest, self.stat, rows))
        cells = (row.cell(column) for row in rows for column in self.columns)
        if self.stat.target is not None and any(cell and 0 < cell.n_ok < FEWEST_TO_JUDGE for cell in cells):
            notes.append(f"Figures from fewer than {FEWEST_TO_JUDGE} replicates are not judged, and get no {OFF_MARK}.")
        present = {column.method for column in self.columns}
        missing = [method for method in self.results.manifest.methods if method not in present]
        if with_missing and missing and self.stat.kind is Kind.METRIC:
            notes.append(f"No such score for {text.listing(missing)}.")
        return notes

    def references(self, rows: list[ScenarioGroup]) -> dict[float, str]:
        """The values that these rows' figures are read against, with their names."""
        stat, solve = self.stat, self.results.manifest.solve
        found = {}
        if stat.kind is not Kind.METRIC and stat.stat in ("power", "delong_p", "delong_reject"):
            infos = [scenario.info for row in rows for scenario in row.scenarios]
            levels = {info.alpha for info in infos if not info.has_given_bounds}
            found = {level: f"alpha {level:g}" for level in (levels if stat.kind is Kind.MEASURE else [0.05])}
        elif stat.kind is Kind.MEASURE and stat.stat in ("cover", "becover"):
            found = {0.95: "nominal 0.95"}
        elif stat.kind is Kind.MEASURE and stat.stat in ("bias", "relerror", "relprec"):
            found = {0: "zero"}
        elif all(column.versus for column in self.columns):
            found = {0: "no difference"}
        elif stat.ideal is not None and math.isfinite(stat.ideal):
            found = {stat.ideal: f"ideal {stat.ideal:g}"}
        if solve and solve.stat == stat.stat:
            found[solve.target] = f"target {solve.target:g}"
        return found

    def _ideal(self, row: ScenarioGroup) -> float | None:
        if self.stat.reads_censored_times and row.is_censored:
            return None
        return self.stat.ideal

    def _ranking(self, row: ScenarioGroup) -> Ranking | None:
        ideal = self._ideal(row)
        if ideal is None or self.mixes_horizons(row):
            return None
        return row.ranking(self._rivals, ideal)

    def _pairs(self, row: ScenarioGroup) -> list[verdicts.Pair]:
        """Those of `compare` that have this statistic. Without a better end, the higher one comes first."""
        if self.mixes_horizons(row):
            return []
        own = {column.method: column for column in self.columns if not column.versus}
        ideal, pairs = self._ideal(row), []
        for method, versus in self.results.manifest.compare:
            if method in own and versus in own:
                ranking = row.ranking((own[method], own[versus]), math.inf if ideal is None else ideal)
                if ranking and ranking.leads:
                    pairs.append(verdicts.Pair(method, versus, ranking, ideal))
        return pairs

    def best(self, row: ScenarioGroup) -> str | None:
        """The method whose paired lead over every other, the truth aside, exceeds its error."""
        ranking = self._ranking(row)
        if ranking and ranking.is_clear:
            return ranking.first
        return None

    def verdict(self, row: ScenarioGroup) -> str:
        if self.stat.kind is Kind.MEASURE and self.stat.stat in ("empse", "relprec"):
            return self.precision_of_pairs(row)
        return verdicts.verdict(self._ranking(row), self._pairs(row))

    def tally(self, rows: list[ScenarioGroup]) -> str:
        """The verdicts on several scenarios, counted."""
        rankings = list(filter(None, map(self._ranking, rows)))
        return verdicts.tally(rankings, {row.levels: self._pairs(row) for row in rows}, self.factors)

    def precision_of_pairs(self, row: ScenarioGroup) -> str:
        gains = {}
        for method, versus in self.results.manifest.compare:
            cell = row.cell(Column(Kind.MEASURE, method, versus, self.stat.term, "relprec"))
            if cell and cell.n_ok >= FEWEST_TO_JUDGE and math.isfinite(cell.est + cell.error):
                gains[method, versus] = cell
        return verdicts.on_precision(gains)

    def _is_off_target(self, cell: Summary) -> bool:
        ideal = self.stat.target
        if ideal is None or cell.n_ok < FEWEST_TO_JUDGE:
            return False
        error = max(cell.error, share_mcse(ideal, cell.n_ok))  # a coverage of 1 has no spread of its own
        return abs(cell.est - ideal) > max(1e-12, t_quantile(cell.n_ok - 1) * error)

    def figure(self, row: ScenarioGroup, column: Column, decimals: int) -> Shown:
        if self.mixes_horizons(row):
            return Shown("not averaged")
        cell = row.cell(column)
        if cell is None:
            return Shown()
        marks = ""
        if not column.versus and self.best(row) == column.method:
            marks += BEST_MARK
        if self._is_off_target(cell):
            marks += OFF_MARK
        return shown(cell, decimals, marks)._replace(remark=self.wrong_way_text(row, column))

    def wrong_way_text(self, row: ScenarioGroup, column: Column) -> str:
        """To follow a power, where a good part of it is rejection on the wrong side."""
        cell = self.cell(row, column)
        if not cell or (column.kind, column.stat) != (Kind.MEASURE, "power"):
            return ""
        share = row.wrong_way_share(column)
        if share < max(_OFTEN, _OFTEN_AMONG_REJECTIONS * cell.est):
            return ""
        return f" ({share:.3f} {'wrong way' if _is_estimate(row, column) else 'for harm'})"

    def solved(self, row: ScenarioGroup) -> list[str]:
        """The value of any setting that is solved for."""
        if not self.results.manifest.solve:
            return []
        values = set(map(solved_text, row.scenarios))
        return ["varies"] if len(values) > 1 else list(values)
