"""One replicate of a run, made again from its seed."""

from pathlib import Path

from survtui import paths
from survtui.engine import preview
from survtui.engine.replicate import Replicator
from survtui.engine.setup import require_same_data, study_of
from survtui.errors import InputError
from survtui.present import sample_table
from survtui.store.folder import RunFolder
from survtui.store.searches import read_searches
from survtui.study.loading import Study


def _solved_value(folder: RunFolder, scenario: int) -> float:
    searches = read_searches(folder, folder.read_manifest())
    solution = searches[scenario - 1].solution if searches else None
    if solution is None:
        raise InputError(f"scenario {scenario} has no replicates until its search has ended")
    if solution.value is None:
        raise InputError(f"scenario {scenario} has no replicates, because it has no solution")
    return solution.value


def replicator_of(folder: RunFolder, study: Study, scenario: int) -> Replicator:
    require_same_data(folder, study)
    source = preview.source_of(study, scenario, _solved_value(folder, scenario) if study.solve else None)
    return Replicator(source.scenario, study.seed, source.calibration)


def export_data(path: Path, scenario: int, replicate: int, to: Path) -> None:
    folder = RunFolder(path)
    source = replicator_of(folder, study_of(folder), scenario).source
    to.parent.mkdir(parents=True, exist_ok=True)
    with paths.AtomicFile(to, mode=paths.PRIVATE if source.scenario.cohort else paths.SHARED) as file:
        for piece in sample_table.as_csv(preview.draw(source, replicate), source.scenario):
            file.write(piece)
