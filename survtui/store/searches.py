"""`search.json`: what each scenario's search has read so far, and its solution."""

import json
from dataclasses import dataclass, field

from survtui import paths
from survtui.core.readings import Reading, Solution
from survtui.store.folder import RunFolder
from survtui.store.manifest import Manifest


@dataclass
class SearchRecord:
    readings: dict[int, Reading] = field(default_factory=dict)  # by the probe's number
    solution: Solution | None = None  # until the search has ended


def write_searches(folder: RunFolder, manifest: Manifest, records: list[SearchRecord]) -> None:
    scenarios = [{"readings": sorted(each.readings.items()), "solution": each.solution} for each in records]
    content = json.dumps({"identity": manifest.identity, "scenarios": scenarios})
    paths.write_atomic(folder.search_file, content + "\n", mode=manifest.file_mode)


def read_searches(folder: RunFolder, manifest: Manifest) -> list[SearchRecord]:
    """Empty if the file is missing, damaged or another run's. A search that is made again ends the same."""
    try:
        content = json.loads(folder.search_file.read_bytes())
        if content["identity"] != manifest.identity:
            return []
        return [
            SearchRecord(
                {number: Reading(*reading) for number, reading in each["readings"]},
                each["solution"] and Solution(*each["solution"]),
            )
            for each in content["scenarios"]
        ]
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return []
