"""Create a run folder for a study, and get the study back from one."""

from contextlib import suppress
from pathlib import Path

from survtui import paths
from survtui.editing.changes import Settings, edited
from survtui.engine import provenance
from survtui.engine.checks import check_stored_size, check_study
from survtui.engine.describe import identity_of, manifest_of
from survtui.engine.own_data import with_own_data
from survtui.errors import InputError, SurvtuiError, explain
from survtui.store import registry
from survtui.store.folder import RunFolder, Status
from survtui.store.manifest import Manifest
from survtui.study import plugins, presets
from survtui.study.loading import Study, parse_study
from survtui.study.source import DataSource


def prepare_run(study: Study, out: str | Path | None = None) -> RunFolder:
    """A folder that is ready for the runner: a new one, or `out` if it holds this study already."""
    check_study(study)
    study = with_own_data(study)
    manifest = manifest_of(study)
    try:
        folder = RunFolder(out) if out else registry.new_folder(study.name)
        if folder.path.is_file():
            raise InputError(f"{folder.path} is a file. Give a folder for the run")
        folder.path.mkdir(parents=True, exist_ok=True)
        _require_empty_or_run(folder)
        with folder.locked():
            if folder.chunk_names() or folder.recorded_replicates() or folder.search_file.exists():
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


def _require_empty_or_run(folder: RunFolder) -> None:
    """A new run writes its lock and then its manifest, so any other file without a manifest is the user's."""
    names = {path.name for path in folder.path.iterdir() if not path.match(".run.json.*.tmp")}
    if folder.manifest_file.name in names:
        folder.read_manifest()
    elif names - {folder.lock_file.name}:
        raise InputError(f"{folder.path} is not empty, and is not a run folder. Choose a new or an empty one")


def _write_new(folder: RunFolder, study: Study, manifest: Manifest) -> None:
    """In place of any run that has no results."""
    earlier_data = folder.read_manifest().data_file if folder.exists() else None
    if manifest.data_file and manifest.data_file != earlier_data and (folder.path / manifest.data_file).exists():
        raise InputError(f"{folder.path / manifest.data_file} would be overwritten. Move it, or choose another folder")
    if manifest.data_file:
        with suppress(OSError):  # in a folder that is someone else's, the files' own modes have to do
            folder.path.chmod(0o700)
    folder.write_manifest(manifest)
    if study.source and manifest.data_file:
        paths.write_atomic(folder.path / manifest.data_file, study.source.content, mode=paths.PRIVATE)
    paths.write_atomic(folder.study_file, study.text, mode=manifest.file_mode)
    folder.write_status(Status(total=study.replicates * len(study.scenarios)))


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
        text = edited(presets.read_text(folder.study_file), {"replicates": replicates})
        paths.write_atomic(folder.study_file, text, mode=manifest.file_mode)
        folder.write_manifest(manifest)


def study_of(folder: RunFolder, settings: Settings = ()) -> Study:
    """The run's frozen study, with its own copy of the data and the plugins that it started with."""
    manifest = folder.read_manifest()
    plugins.restore(manifest.plugins)
    source = DataSource.open(Path(manifest.data_file).name, folder.path) if manifest.data_file else None
    text = edited(presets.read_text(folder.study_file), settings, str(folder.study_file))
    return parse_study(text, name=manifest.name, origin=str(folder.study_file), source=source)


def require_unchanged(folder: RunFolder, study: Study, consequence: str) -> Manifest:
    manifest = folder.read_manifest()
    if manifest.identity != identity_of(study):
        raise InputError(f"{consequence}: the study or the data in {folder.path} changed after it started")
    return manifest


def require_resumable(folder: RunFolder, study: Study) -> None:
    consequence = "this run cannot be resumed here"
    provenance.require_same_numbers(require_unchanged(folder, study, consequence).numerics, study, consequence)


def require_same_data(folder: RunFolder, study: Study) -> None:
    """A revision of the methods changes no draw."""
    consequence = "this replicate cannot be made again here"
    recorded = require_unchanged(folder, study, consequence).numerics
    provenance.require_same_numbers({provenance.DRAWS: recorded[provenance.DRAWS]}, study, consequence)
