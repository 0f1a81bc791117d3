"""Users' own models and metrics, from a file that they name or from an installed package.

A plugin file is kept in the user's data folder under the hash of its text, and a run records only
that hash. So a run resumes with the very code that it started with, and a run folder from someone
else cannot bring code along.
"""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, Literal, TypeVar

from pydantic import create_model

from survtui import paths
from survtui.core.estimates import MEASURE_NAMES
from survtui.core.features import NO_FEATURES, Feature
from survtui.errors import InputError, explain
from survtui.study.catalog import METRICS, MODELS, Metric, Model, Output
from survtui.study.method_settings import Method
from survtui.study.settings import REQUIRED, setting

ENTRY_POINT_GROUP = "survtui.plugins"
METRIC_ARGUMENTS = ("time", "event", "entry", "cause", "risk", "survival", "horizon")
BUILT_IN = {*MODELS, *METRICS}
_Registered = TypeVar("_Registered", bound=Callable[..., Any])


@dataclass(frozen=True)
class Plugin:
    name: str
    source: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source).hexdigest()


# A model's `fit` names the argument for each feature of the data that it honours.
FIT_ARGUMENTS = {
    Feature.ENTRY: "entry",
    Feature.CHANGING: "entry",
    Feature.COMPETING: "cause",
    Feature.STRATA: "stratum",
    Feature.WEIGHTS: "weight",
    Feature.CLUSTERS: "cluster",
}
loaded: dict[str, Plugin] = {}
_origins: dict[str, str] = {}  # a model's or metric's name -> the module that defines it


def _claim(name: str, thing: Any) -> str:
    if name in BUILT_IN or not name.isidentifier():
        raise InputError(f'a plugin cannot be named "{name}": choose a new name of letters, digits and _')
    _origins[name] = thing.__module__
    return (inspect.getdoc(thing) or f"{name}, from a plugin.").splitlines()[0]


def _call(adapter: str, *arguments: Any) -> Any:
    return resolve_name(f"survtui.{adapter}")(*arguments)


def _honoured(function: Callable[..., Any]) -> Feature:
    named, features = inspect.signature(function).parameters, NO_FEATURES
    for feature, argument in FIT_ARGUMENTS.items():
        if argument in named:
            features |= feature
    return features


def model(name: str) -> Callable[[_Registered], _Registered]:
    """Register a class with `fit(x, time, event, rng)`, and `risk(x)`, `survival(x, times)` or `estimate(name)`."""

    def register(estimator: Any) -> Any:
        help = _claim(name, estimator)
        if not (hasattr(estimator, "fit") and (hasattr(estimator, "risk") or hasattr(estimator, "estimate"))):
            raise InputError(f'model "{name}" needs the method fit, and risk or estimate')
        fields: dict[str, Any] = {
            key: (
                Any if parameter.annotation is parameter.empty else parameter.annotation,
                setting(REQUIRED if parameter.default is parameter.empty else parameter.default, f"Of {name}."),
            )
            for key, parameter in inspect.signature(estimator, eval_str=True).parameters.items()
        }
        outputs = Output.RISK if hasattr(estimator, "risk") else Output(0)
        if hasattr(estimator, "survival"):
            outputs |= Output.SURVIVAL | Output.PERSONAL_CURVES | Output.TIME
        settings = create_model(name, __base__=Method, **fields)
        estimates = tuple(MEASURE_NAMES) if hasattr(estimator, "estimate") else ()
        fit = partial(_call, "methods.plugin:fit", estimator)
        handles = _honoured(estimator.fit)
        MODELS[name] = Model(
            help, fit, outputs, settings, estimates, handles, predicts_incidence=True, finds_its_terms=True
        )
        return estimator

    return register


def metric(name: str, *, best: Literal["high", "low"] | None = None) -> Callable[[_Registered], _Registered]:
    """Register a function of the test rows' `time`, `event`, `entry`, `cause`, `risk`, `survival` or `horizon`."""

    def register(function: _Registered) -> _Registered:
        help = _claim(name, function)
        wanted = tuple(inspect.signature(function).parameters)
        if set(wanted) - set(METRIC_ARGUMENTS):
            raise InputError(f'the arguments of metric "{name}" must be among {", ".join(METRIC_ARGUMENTS)}')
        METRICS[name] = Metric(
            help,
            partial(_call, "evaluate.scoring:score_with_plugin", function, wanted),
            name,
            Output.SURVIVAL if "survival" in wanted else Output.RISK,
            best,
            timed="survival" in wanted or "horizon" in wanted,
            handles=_honoured(function) & ~Feature.CHANGING | Feature.CLUSTERS,
        )
        return function

    return register


def activate(plugin: Plugin) -> None:
    if plugin.digest in loaded:
        return
    module = sys.modules[plugin.digest] = ModuleType(plugin.digest)
    try:
        exec(compile(plugin.source, plugin.name, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == plugin.name]
        place = f"{plugin.name}, line {lines[-1]}" if lines else plugin.name
        raise InputError(f"{place}: {explain(error)}") from None
    loaded[plugin.digest] = plugin


def _kept(digest: str) -> Path:
    return paths.data_folder() / "plugins" / f"{Path(digest).name}.py"


def load_file(path: Path) -> None:
    try:
        plugin = Plugin(path.name, path.read_bytes())
    except OSError as error:
        raise InputError(explain(error)) from None
    activate(plugin)
    _kept(plugin.digest).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    paths.write_atomic(_kept(plugin.digest), plugin.source, mode=0o600)


def restore(names_by_digest: Mapping[str, str]) -> None:
    """Load the plugins that a run recorded."""
    for digest, name in names_by_digest.items():
        if digest not in loaded:
            if not _kept(digest).is_file():
                raise InputError(f"this run needs the plugin {name}, as it was then. Give it with --plugin")
            activate(Plugin(name, _kept(digest).read_bytes()))


def files_behind(names: set[str]) -> list[Plugin]:
    """The plugin files that define these models and metrics."""
    modules = {_origins[name] for name in names if name in _origins}
    if "__main__" in modules:
        raise InputError("workers cannot see a model or metric defined in the script. Put it in a plugin file")
    return [plugin for digest, plugin in loaded.items() if digest in modules]


@cache
def load_installed() -> None:
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            raise InputError(f"the installed plugin {entry.name} cannot be loaded: {explain(error)}") from None
