"""Create a run folder for a study, and get the study back from one."""

import hashlib
import socket
from datetime import datetime
from pathlib import Path

from survtui import paths
from survtui.core.columns import Layout
from survtui.editing.changes import Settings, edited
from survtui.engine import provenance
from survtui.engine.checks import check_stored_size, check_study, layouts_of
from survtui.errors import InputError, SurvtuiError, explain
from survtui.files import examples
from survtui.store import registry
from survtui.store.folder import RunFolder, Status
from survtui.store.manifest import Manifest, ScenarioInfo
from survtui.study import plugins, presets
from survtui.study.catalog import METRICS
from survtui.study.loading import Study, parse_study
from survtui.study.scenario import Scenario
from survtui.study.source import DataSource


def _identity(study: Study) -> str:
    return hashlib.sha256(study.identity().encode()).hexdigest()


def prepare_run(study: Study, out: str | Path | None = None) -> RunFolder:
    """A folder that is ready for the runner: a new one, or `out` if it holds this study already."""
    check_study(study)
    manifest = _manifest(study)
    try:
        folder = RunFolder(out) if out else registry.new_folder(study.name)
        if folder.path.is_file():
            raise InputError(f"{folder.path} is a file. Give a folder for the run")
        folder.path.mkdir(parents=True, exist_ok=True)
        if not folder.exists() and not folder.lock_file.exists() and any(folder.path.iterdir()):
            raise InputError(f"{folder.path} is not empty, and is not a run folder. Choose a new or an empty one")
        with folder.locked():
            if folder.chunk_names():
                if folder.read_manifest().identity != manifest.identity:
                    raise InputError(f"{folder.path} holds a different study, seed or data file. Choose another folder")
                require_resumable(folder, study)
                _extend(folder, study.replicates)
            else:
                _write_new(folder, study, manifest)
    except OSError as error:
        raise SurvtuiError(f"cannot write the run folder: {explain(error)}") from None
    registry.remember(folder)
    return folder


def _write_new(folder: RunFolder, study: Study, manifest: Manifest) -> None:
    text = study.text
    if study.source and manifest.data_file:
        paths.write_atomic(folder.path / manifest.data_file, study.source.content, mode=0o600)
        if not examples.example_named(study.source.given):
            text = edited(text, {"data.file": manifest.data_file})
    paths.write_atomic(folder.study_file, text)
    folder.write_status(Status(total=study.replicates * len(study.scenarios)))
    folder.write_manifest(manifest)


def extend_run(folder: RunFolder, replicates: int) -> Study:
    """Plan more replicates. Returns the study as it then stands."""
    planned = folder.read_manifest().replicates
    if replicates < planned:
        raise InputError(f"--replicates can only extend a run, and this one is already set to {planned:,}")
    study = study_of(folder, {"replicates": replicates})
    check_stored_size(study)
    require_resumable(folder, study)
    with folder.locked():
        _extend(folder, replicates)
    return study


def _extend(folder: RunFolder, replicates: int) -> None:
    manifest = folder.read_manifest()
    if replicates > manifest.replicates:
        manifest.replicates = replicates
        paths.write_atomic(folder.study_file, edited(presets.read_text(folder.study_file), {"replicates": replicates}))
        folder.write_manifest(manifest)


def study_of(folder: RunFolder, settings: Settings = ()) -> Study:
    """The run's frozen study, with its own copy of the data and the plugins that it started with."""
    manifest = folder.read_manifest()
    plugins.restore(manifest.plugins)
    source = DataSource.open(Path(manifest.data_file).name, folder.path) if manifest.data_file else None
    text = edited(presets.read_text(folder.study_file), settings, str(folder.study_file))
    return parse_study(text, name=manifest.name, origin=str(folder.study_file), source=source)


def require_resumable(folder: RunFolder, study: Study, consequence: str = "this run cannot be resumed here") -> None:
    manifest = folder.read_manifest()
    if manifest.identity != _identity(study):
        raise InputError(f"{consequence}: the study or the data in {folder.path} changed after it started")
    provenance.require_same_numbers(manifest.numerics, study, consequence)


def _test_ratio(scenario: Scenario) -> float | None:
    """Test rows over training rows, when real data are resampled."""
    if scenario.time:
        return None
    if scenario.folds:
        return 1 / (scenario.folds - 1)
    return scenario.test_rows / (scenario.rows - scenario.test_rows)


def _manifest(study: Study) -> Manifest:
    places: dict[Layout, int] = {}
    scenarios = []
    for scenario, layout in zip(study.scenarios, layouts_of(study)):
        place = places.setdefault(layout, len(places))
        levels, folds = list(scenario.levels), scenario.folds or 1
        scenarios.append(ScenarioInfo(levels, place, folds, _test_ratio(scenario), scenario.true_values))
    evaluate = study.scenarios[0].evaluate
    return Manifest(
        name=study.name,
        title=study.title,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        host=socket.gethostname(),
        identity=_identity(study),
        replicates=study.replicates,
        precision=evaluate.precision,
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
        metrics={
            name: {"title": METRICS[name].title, "best": METRICS[name].best, "timed": METRICS[name].timed}
            for name in evaluate.metrics
        },
        compare=evaluate.compare,
        published=study.published.model_dump() if study.published else None,
        layouts=list(places),
        scenarios=scenarios,
    )
