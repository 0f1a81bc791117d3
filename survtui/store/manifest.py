"""`run.json`: everything needed to read a run, without its study being valid or its plugins present."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from survtui import paths
from survtui.core.columns import Column, Kind, Layout
from survtui.store import format_1

FORMAT = 2


class ScenarioInfo(NamedTuple):
    levels: list[str | float]
    layout: int
    folds: int
    test_ratio: float | None  # test rows / training rows, when real data are resampled
    true: dict[str, float]  # the values that were typed. The others come with the replicates
    nulls: dict[str, float]
    alpha: float
    side: str
    split: tuple[int, int] | None  # the rows that predictions are fitted on, and scored on
    analyses: int  # of a trial, the final one included; otherwise 0
    is_uncensored: bool  # whether the weighted metrics are scored on the uncensored times
    has_given_bounds: bool = False  # in place of alpha


class EstimandInfo(NamedTuple):
    meaning: str
    caveats: list[str]
    is_log_ratio: bool
    is_tested: bool = True  # a population's own value is not, unless the study gives it a null


class SolveInfo(NamedTuple):
    setting: str
    between: list[float]
    method: str
    stat: str
    term: str | None
    target: float
    replicates: int  # the study's when the run began, so that extending the run moves no solution

    @property
    def subject(self) -> str:
        """The stat in words."""
        return f"{self.method}'s {self.stat}" + (f" for {self.term}" if self.term else "")


@dataclass
class Manifest:
    name: str
    title: str
    created: str
    host: str
    identity: str
    replicates: int
    precision: float | None
    unseen_values: int  # that the stopping rule allows for, where most replicates have the same value
    numerics: dict[str, str]  # whatever would change the numbers if it changed
    versions: dict[str, str]
    plugins: dict[str, str]
    data_file: str | None
    factors: list[str]
    methods: dict[str, dict[str, Any]]
    metrics: dict[str, dict[str, Any]]
    estimands: dict[str, EstimandInfo]
    compare: list[list[str]]
    published: dict[str, Any] | None
    layouts: list[Layout] = field(repr=False)
    scenarios: list[ScenarioInfo] = field(repr=False)
    solve: SolveInfo | None = None
    format: int = FORMAT

    @property
    def file_mode(self) -> int:
        """Of everything that is written about the run. Terms and messages can name the levels in a data file."""
        return paths.PRIVATE if self.data_file else paths.SHARED

    def to_json(self) -> str:
        """One line for each key, which is readable and stays small with many scenarios."""
        layouts = [{"columns": layout.columns, "selections": layout.selections} for layout in self.layouts]
        scenarios = [scenario._asdict() for scenario in self.scenarios]
        solve = self.solve and self.solve._asdict()
        content = {"format": self.format, **vars(self), "layouts": layouts, "scenarios": scenarios, "solve": solve}
        return "{\n" + ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in content.items()) + "\n}\n"

    @classmethod
    def from_content(cls, content: dict[str, Any]) -> "Manifest":
        if content["format"] == 1:
            content = format_1.upgraded(content)
        layouts = [
            Layout(
                tuple(Column(Kind(kind), *labels) for kind, *labels in layout["columns"]),
                tuple((method, tuple(terms)) for method, terms in layout["selections"]),
            )
            for layout in content["layouts"]
        ]
        scenarios = [ScenarioInfo(**scenario) for scenario in content["scenarios"]]
        estimands = {name: EstimandInfo(*info) for name, info in content["estimands"].items()}
        solve = SolveInfo(**content["solve"]) if content.get("solve") else None
        return cls(**{**content, "layouts": layouts, "scenarios": scenarios, "estimands": estimands, "solve": solve})
