"""A run's results, read from its folder and kept up to date."""

import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from survtui.errors import InputError
from survtui.results import csv_files
from survtui.results.failures import count_failures
from survtui.results.scenario import ScenarioResults
from survtui.results.tables import TABLES
from survtui.store import chunks
from survtui.store.folder import RunFolder
from survtui.store.searches import read_searches
from survtui.text import count, listing

if TYPE_CHECKING:
    import pandas as pd

_MOST_PROBLEMS = 20


class Results:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.manifest = folder, folder.read_manifest()
        self.scenarios = [ScenarioResults(self.manifest, index) for index in range(len(self.manifest.scenarios))]
        self.damaged: list[Path] = []
        self._full_chunks: set[str] = set()
        self._seen: dict[Path, tuple[int, int]] = {}
        self._recorded = folder.recorded_replicates()  # before the chunks are read, which a runner writes first
        self.refresh()

    def __repr__(self) -> str:
        return f"<Results of {self.manifest.name}: {self.done:,} of {self.total:,} replicates in {self.path}>"

    def _has_changed(self, path: Path) -> bool:
        status = path.stat()
        before, self._seen[path] = self._seen.get(path), (status.st_mtime_ns, status.st_size)
        return before != self._seen[path]

    def read_new_blocks(self) -> list[chunks.Block]:
        """What was written since the last call. This is the slow half of `refresh`, and safe in a thread."""
        return [block for blocks in self._new_chunks() for block in blocks]

    def _new_chunks(self) -> Iterable[list[chunks.Block]]:
        names = self.folder.chunk_names()
        self._refresh_plans()
        for name in names:
            path = self.folder.chunk_folder / name
            if name in self._full_chunks or not name.endswith(".chunk"):
                continue
            try:
                blocks = chunks.decode(path.read_bytes(), self.manifest) if self._has_changed(path) else []
            except FileNotFoundError:
                continue  # a runner has just removed it as damaged
            except chunks.DamagedChunk:
                self.damaged.append(path)
                continue
            if chunks.is_full(blocks):
                self._full_chunks.add(name)
            yield blocks

    def _refresh_plans(self) -> None:
        """In the reverse of the order in which a runner writes them."""
        if self.manifest.solve and self.folder.search_file.exists() and self._has_changed(self.folder.search_file):
            for scenario, search in zip(self.scenarios, read_searches(self.folder, self.manifest)):
                scenario.search = search
        if self._has_changed(self.folder.manifest_file):
            manifest, now = self.manifest, self.folder.read_manifest()
            manifest.replicates, manifest.scenarios, manifest.estimands = now.replicates, now.scenarios, now.estimands
            for scenario, info in zip(self.scenarios, now.scenarios):
                scenario.info = info

    def add(self, blocks: Iterable[chunks.Block]) -> None:
        for block in blocks:
            self.scenarios[block.scenario].add(block)

    def refresh(self) -> None:
        for blocks in self._new_chunks():
            self.add(blocks)

    @property
    def path(self) -> Path:
        return self.folder.path

    @property
    def done(self) -> int:
        return sum(scenario.count for scenario in self.scenarios)

    @property
    def total(self) -> int:
        return sum(scenario.target for scenario in self.scenarios)

    @property
    def searching(self) -> int:
        """How many scenarios' searches have not ended."""
        if not self.manifest.solve:
            return 0
        return sum(scenario.search.solution is None for scenario in self.scenarios)

    @property
    def searched(self) -> int:
        """The replicates behind the searches' readings."""
        return sum(reading.replicates for scenario in self.scenarios for reading in scenario.search.readings.values())

    @property
    def is_unfinished(self) -> bool:
        return self.done < self.total or self.searching > 0

    @property
    def resamples_real_data(self) -> bool:
        return self.manifest.scenarios[0].test_ratio is not None

    @property
    def ignoring_censoring(self) -> str:
        return listing(label for label, method in self.manifest.methods.items() if method["ignores_censoring"])

    def failures(self) -> Counter[tuple[str, str]]:
        """Failed replicates by method and status."""
        return count_failures(self.scenarios)

    def describe_loss(self) -> str:
        """Empty unless the run once had replicates that its chunks now lack."""
        if self.done >= min(self._recorded, self.total):
            return ""
        lost = f"{self._recorded - self.done:,} of the {self._recorded:,} replicates that were computed"
        return f"{lost} are missing from {self.folder.chunk_folder}"

    def require_no_loss(self, files: Iterable[Path]) -> None:
        """Before these files are written: none may be replaced by one that is made from less."""
        loss, existing = self.describe_loss(), [path.name for path in files if path.exists()]
        if loss and existing:
            raise InputError(
                f"{loss}, so this would replace {listing(existing)} with less. "
                "Restore that folder, or resume the run to compute them again"
            )

    def notices(self) -> list[str]:
        notices = [f"{path} is damaged and left out. Resuming the run recomputes it." for path in self.damaged]
        if loss := self.describe_loss():
            notices.append(f"{loss}.")
        if self.is_unfinished:
            searches = f", and {count(self.searching, 'scenario')} still to solve" if self.searching else ""
            notices.append(f"The run is unfinished: {self.done:,} of {self.total:,} replicates{searches}.")
        return notices + self.describe_unsolved()

    def describe_unsolved(self) -> list[str]:
        """Why each of the first scenarios without a solution has none."""
        problems = [
            f"Scenario {scenario.index + 1} has no solution: {scenario.search.solution.problem}."
            for scenario in self.scenarios
            if scenario.search.solution and scenario.solved_value is None
        ]
        if len(problems) > _MOST_PROBLEMS:
            problems[_MOST_PROBLEMS:] = [f"Of the other scenarios, {len(problems) - _MOST_PROBLEMS:,} also have none."]
        return problems

    def describe_failures(self) -> str:
        causes = self.failures().most_common()
        return listing(f"{method} {total:,} ({status})" for (method, status), total in causes) or "none"

    def footnotes(self, marks: Iterable[str] = ()) -> list[str]:
        """What a reader of any table of this run needs to know. `marks` are sentences on those in the tables."""
        error = "corrected resampled standard error" if self.resamples_real_data else "Monte Carlo standard error"
        notes = [f"± is the {error}.", *marks]
        if self.ignoring_censoring:
            notes.append(f"Fitted to observed time, ignoring censoring: {self.ignoring_censoring}.")
        return [*notes, f"Failed replicates: {self.describe_failures()}."]

    def rerun_command(self, from_inside: bool = False) -> str:
        study = self.folder.study_file.name if from_inside else str(self.folder.study_file)
        plugins = [word for name in self.manifest.plugins.values() for word in ("--plugin", name)]
        return shlex.join(["survtui", "run", study, *plugins])

    def export(self, to: str | Path | None = None) -> list[Path]:
        """Write the CSV files, by default into the run's folder."""
        folder = Path(to).expanduser() if to else self.path
        if RunFolder(folder).exists() and not folder.samefile(self.path):
            raise InputError(f"{folder} is another run's folder. Choose a different one")
        self.require_no_loss(csv_files.paths_in(folder))
        return csv_files.write_all(self.scenarios, folder)

    def _frame(self, name: str) -> "pd.DataFrame":
        from survtui.results.frames import as_frame

        text_columns = {"method", "versus", "term", "stat", "metric", "status", "message", "setting"}
        for info in self.manifest.scenarios:
            text_columns.update(
                name for name, level in zip(self.manifest.factors, info.levels) if isinstance(level, str)
            )
        return as_frame(TABLES[name](self.scenarios), text_columns)

    @property
    def summary(self) -> "pd.DataFrame":
        return self._frame("summary")

    @property
    def replicates(self) -> "pd.DataFrame":
        return self._frame("replicates")

    @property
    def estimates(self) -> "pd.DataFrame":
        """Empty if the study estimates nothing."""
        return self._frame("estimates")

    @property
    def solutions(self) -> "pd.DataFrame":
        """Empty unless the study has a solve table."""
        return self._frame("solutions")
