"""One statistic as a table: a row for each scenario, and a column for each method and comparison.

The app, the command line and reports all show this. Cells are worked out when they are asked for.
"""

from collections.abc import Collection

from survtui import text
from survtui.core.columns import Column, Kind
from survtui.evaluate.best import Ranking
from survtui.present import verdicts
from survtui.present.labels import level_text, solved_text
from survtui.present.notes import notes_on
from survtui.present.published import Published
from survtui.present.stats import Stat, all_columns
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup, grouped
from survtui.results.summary import Summary, wrong_way_share

BEST_MARK, FAILED_MARK = "*", "!"
_OFTEN, _OFTEN_AMONG_REJECTIONS = 0.01, 0.1


class Overview:
    def __init__(self, results: Results, stat: Stat, averaged: Collection[str] = ()) -> None:
        manifest = results.manifest
        self.results, self.stat = results, stat
        self.factors = [factor for factor in manifest.factors if factor not in averaged]
        self.columns = list(filter(stat.covers, all_columns(results)))
        self.rows = grouped(results, averaged)
        self.published = Published(manifest)
        self._rivals = tuple(
            column
            for column in self.columns
            if not column.versus and manifest.methods[column.method]["model"] != "truth"
        )

    @property
    def error_name(self) -> str:
        return "corrected SE" if self.results.resamples_real_data else "MCSE"

    def heading(self, column: Column) -> str:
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
        return row.cell(column)

    def notes(self, rows: list[ScenarioGroup]) -> list[str]:
        return list(notes_on(self.results.manifest, self.stat, self.columns, rows))

    def _ranking(self, row: ScenarioGroup) -> Ranking | None:
        if self.stat.ideal is None or self.mixes_horizons(row):
            return None
        if self.stat.reads_censored_times and row.is_censored:
            return None
        return row.ranking(self._rivals, self.stat.ideal)

    def best(self, row: ScenarioGroup) -> str | None:
        """The method whose paired lead over every other, the truth aside, exceeds its error."""
        ranking = self._ranking(row)
        if ranking and ranking.is_clear:
            return ranking.first
        return None

    def verdict(self, row: ScenarioGroup) -> str:
        return verdicts.verdict(self._ranking(row))

    def cell_text(self, row: ScenarioGroup, column: Column) -> str:
        cell = self.cell(row, column)
        if cell is None:
            return ""
        figure = text.with_error(cell.est, cell.error)
        if not column.versus and self.best(row) == column.method:
            figure += BEST_MARK
        if cell.n_failed:
            figure += FAILED_MARK
        return figure

    def wrong_way_text(self, row: ScenarioGroup, column: Column) -> str:
        """To follow a power, where a good part of it is rejection on the wrong side."""
        cell = self.cell(row, column)
        if not cell or (column.kind, column.stat) != (Kind.MEASURE, "power"):
            return ""
        share = sum(wrong_way_share(each, column.method, column.term) for each in row.scenarios) / len(row.scenarios)
        if share < max(_OFTEN, _OFTEN_AMONG_REJECTIONS * cell.est):
            return ""
        is_estimate = "value" in row.scenarios[0].estimate_fields(column.method, column.term)
        return f" ({share:.3f} {'wrong way' if is_estimate else 'for harm'})"

    def solved_headings(self) -> list[str]:
        """Of the setting that is solved for, which follows a row's levels."""
        solve = self.results.manifest.solve
        return [solve.setting] if solve else []

    def solved(self, row: ScenarioGroup) -> list[str]:
        if not self.solved_headings():
            return []
        values = set(map(solved_text, row.scenarios))
        return ["varies"] if len(values) > 1 else list(values)

    def context_headings(self) -> list[str]:
        """Of what stands just before a row's figures."""
        if self.stat.is_timed:
            return ["horizon"]
        if self.stat.has_truth(self.results.manifest):
            return ["true"]
        return []

    def context(self, row: ScenarioGroup) -> list[str]:
        if not self.context_headings():
            return []
        values = row.horizons if self.stat.is_timed else row.true_values(self.stat.term)
        if len(values) > 1:
            return ["varies"]
        return [text.number(min(values, default=None))]

    def table(self, rows: list[ScenarioGroup], columns: list[Column]) -> list[list[str]]:
        """Headings, then one list of texts for each row, with the count of failures after their mark."""
        headings = [*self.factors, *self.solved_headings(), *self.context_headings()]
        for column in columns:
            headings.append(self.heading(column))
            if column in self.published:
                headings.append("published")
        return [headings, *(self._cells(row, columns) for row in rows)]

    def _cells(self, row: ScenarioGroup, columns: list[Column]) -> list[str]:
        cells = [*map(level_text, row.levels), *self.solved(row), *self.context(row)]
        for column in columns:
            figure, cell = self.cell_text(row, column), self.cell(row, column)
            if cell and cell.n_failed:
                figure += str(cell.n_failed)
            cells.append(figure + self.wrong_way_text(row, column))
            if column in self.published:
                cells.append(self.published.text(row, column))
        return cells
