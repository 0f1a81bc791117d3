"""What a run's numbers depend on besides its study, so that one run never mixes two kinds."""

import platform
from collections.abc import Mapping
from importlib import import_module

import survtui
from survtui.errors import InputError
from survtui.simulate.streams import generator_fingerprint
from survtui.study import plugins
from survtui.study.loading import Study
from survtui.study.outside import PACKAGES

# Raise this with any change that moves a replicate's data, fit or score by more than rounding.
NUMERICS = 3
DRAWS = "NumPy's random draws"
_METHODS, _REVISION = "survtui's numerical methods", f"revision {NUMERICS}"


def _models(study: Study) -> set[str]:
    return {method.settings.model for scenario in study.scenarios for method in scenario.methods}


def plugin_files(study: Study) -> list[plugins.Plugin]:
    return plugins.files_behind(_models(study) | set(study.scenarios[0].evaluate.metrics))


def numerics(study: Study) -> dict[str, str]:
    packages = sorted({name.split(".")[0] for name in _models(study) if "." in name})
    return {
        _METHODS: _REVISION,
        DRAWS: generator_fingerprint()[:12],
        **{PACKAGES[package]: import_module(package).__version__ for package in packages},
    }


def is_this_revision(recorded: Mapping[str, str]) -> bool:
    return recorded.get(_METHODS) == _REVISION


def require_same_numbers(recorded: Mapping[str, str], study: Study, consequence: str) -> None:
    current = numerics(study)
    for name, then in recorded.items():
        if current.get(name) != then:
            raise InputError(
                f"{consequence}, because its numbers would differ: the run has {name} at {then}, "
                f"and this installation has {current.get(name, 'none')}"
            )


def versions() -> dict[str, str]:
    from importlib.metadata import version

    packages = {name: version(name) for name in ("numpy", "scipy", "numba")}
    system = f"{platform.system()} {platform.machine()}"
    return {"survtui": survtui.__version__, "python": platform.python_version(), **packages, "system": system}
