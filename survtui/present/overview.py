"""One statistic as a table: a row for each scenario, and a column for each method and comparison.

The app, the command line and reports all show this. Cells are worked out when they are asked for.
"""

from collections.abc import Collection

from survtui import text
from survtui.core.columns import Column, Kind
from survtui.evaluate.best import Ranking
from survtui.present import verdicts
from survtui.present.labels import level_text
from survtui.present.published import Published
from survtui.present.stats import Stat, all_columns
from survtui.results.run import Results
from survtui.results.scenario_groups import ScenarioGroup, grouped

BEST_MARK, FAILED_MARK = "*", "!"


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

    def _ranking(self, row: ScenarioGroup) -> Ranking | None:
        if self.stat.ideal is None:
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
        cell = row.cell(column)
        if cell is None:
            return ""
        figure = text.with_error(cell.est, cell.error)
        if not column.versus and self.best(row) == column.method:
            figure += BEST_MARK
        if cell.n_failed:
            figure += FAILED_MARK
        return figure

    def table(self, rows: list[ScenarioGroup], columns: list[Column]) -> list[list[str]]:
        """Headings, then one list of texts for each row, with the count of failures after their mark."""
        headings = list(self.factors)
        if self.stat.is_timed:
            headings.append("horizon")
        for column in columns:
            headings.append(self.heading(column))
            if column in self.published:
                headings.append("published")
        return [headings, *(self._cells(row, columns) for row in rows)]

    def _cells(self, row: ScenarioGroup, columns: list[Column]) -> list[str]:
        cells = list(map(level_text, row.levels))
        if self.stat.is_timed:
            cells.append(text.number(row.horizon))
        for column in columns:
            figure, cell = self.cell_text(row, column), row.cell(column)
            if cell and cell.n_failed:
                figure += str(cell.n_failed)
            cells.append(figure)
            if column in self.published:
                cells.append(self.published.text(row, column))
        return cells
