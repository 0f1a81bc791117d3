import tomllib
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from support import BASE, BUILT_IN, command, study, study_file

import survtui
from survtui.core.expressions import evaluator, parse
from survtui.editing import forms
from survtui.editing.changes import edited
from survtui.editing.draft import Draft
from survtui.errors import InputError
from survtui.study import plugins, presets
from survtui.study.catalog import MODELS
from survtui.study.factors import split_key
from survtui.study.loading import parse_study


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -9),
        ("2**3^2", 512),
        ("2^-1 + 12/x/2 - 1 - 1", 0.5),
        ("(x > 2) + (x == 3) * 2 - (x != 3)", 3),
        ("max(1, x, 2) * min(x, .5e1) + abs(sign(-x))", 10),
        ("log(exp(sqrt(x * 3))) + sin(0) + cos(0) + tanh(0)", 4),
    ],
)
def test_expressions(text, value):
    assert evaluator(parse(text))({"x": np.float64(3)}) == pytest.approx(value)


def test_random_expressions_agree_with_python():
    rng = np.random.default_rng(0)

    def made(depth):
        if not depth:
            return str(rng.choice(["x", "2.5", "-x", "1e-1"]))
        joined = f"{made(depth - 1)} {rng.choice(list('+-*/'))} {made(rng.integers(depth))}"
        return f"({joined})" if rng.random() < 0.5 else joined

    with np.errstate(all="ignore"):
        for text in (made(4).replace("2.5", "y").replace("1e-1", "w") for _ in range(300)):
            values = {"x": np.float64(1.7), "y": np.float64(2.5), "w": np.float64(0.1)}
            np.testing.assert_allclose(evaluator(parse(text))(values), eval(text, {}, values))


def test_a_long_sum_is_not_deep():
    risk = " + ".join(f"0.1*x{i + 1}" for i in range(1000))
    assert len(study({"covariates.x.count": 1000, "time.risk": risk}).scenarios[0].risk.names()) == 1000


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"time.shap": 2}, 'time.shap: unknown key "shap". Did you mean "shape"?'),
        ({"replicate": 2}, 'Did you mean "replicates"?'),
        ({"time.shape": -1}, "time.shape: must be greater than 0, not -1"),
        ({"time.shape": [1, "two"]}, 'time.shape: unknown name "two"'),
        ({"time.effect": None}, "time.effect: is required"),
        ({"time.law": "weibul"}, 'Did you mean "weibull"?'),
        ({"time.rate": 1, "time.scale": 1}, "time.rate: give scale or rate, not both"),
        ({"time.risk": "x + y"}, 'time.risk: unknown name "y"'),
        ({"time.risk": "0,5*x"}, "Write decimals with a point"),
        ({"time.risk": "__import__('os').system('x')"}, 'unknown function "__import__"'),
        ({"time.risk": "x*t", "time.effect": "aft"}, "an event's risk unless under aft"),
        ({"time.cure": 0.2, "censoring": None}, "time.cure: the cured never have the event"),
        ({"censoring.time": 2}, "give time or fraction, not both"),
        ({"data.n": True}, "data.n: cannot be true"),
        ({"data.test": 0}, "data.test: harrell_c is scored on held-out rows"),
        ({"methods.cox.model": "os.system"}, '"os.system" is refused'),
        ({"methods.cox.model": "sklearn.pipeline.Pipeline"}, "unknown module of sklearn"),
        ({"methods.cox.model": "sklearn.svm.SVC"}, 'unknown regression estimator "SVC"'),
        ({"methods.cox": {"model": "lifelines.CoxPHFitter", "formula": "x"}}, "methods.cox.formula: is refused"),
        ({"methods.cox": {"model": "sklearn.svm.SVR", "C": -1}}, "'C' parameter"),
        ({"methods.cox": {"model": "sparse_cox", "size": 3}}, "methods.cox.size: must be 1 to 2"),
        ({"evaluate.metrics": ["harrel_c"]}, 'Did you mean "harrell_c"?'),
        ({"evaluate.compare": [["cox", "ann"]]}, 'unknown method "ann"'),
        ({"evaluate.estimate": {"w": 1}}, 'unknown term "w"'),
        ({"format": 2}, "newer than this survtui"),
        ({"vary.shape": [1, 2]}, 'written "table.key"'),
        ({"vary.method": {"a": {"data.n": 50}}}, "name of a results column"),
        ({"data.n": 10**8}, "less than or equal to 10000000"),
        ({"data.n": 10**7, "covariates.w": {"law": "normal", "count": 100}}, "limit of 100,000,000"),
        ({"replicates": 10**9}, "less than or equal to 10000000"),
        ({key: list(range(1, 101)) for key in ("time.shape", "time.scale", "covariates.x.sd")}, "1,000,000 scenarios"),
        ({"time.risk": "(" * 60 + "x" + ")" * 60}, "nested deeper than the limit"),
        ({"time.risk": "x+" * 20_000 + "x"}, "longer than the limit"),
    ],
)
def test_faults_are_named(changes, message):
    with pytest.raises(InputError) as raised:
        study(changes)
    assert message in str(raised.value)


def test_no_value_anywhere_gives_a_traceback():
    rng = np.random.default_rng(0)
    keys = [
        field.dotted for section in forms.SECTIONS for g in forms.groups_of(Draft(BASE), section) for field in g.fields
    ]
    keys += ["data", "time", "methods", "vary", "vary.a", "covariates", "parameters", "evaluate", "published"]
    values = [0, -1, 1e300, "", "x", True, [], [[]], [1, "a"], {}, {"a": {"b": 1}}, {"a": 1}, [{"a": 1}], 2.5]
    refused = 0
    for _ in range(1500):
        try:
            study({str(rng.choice(keys)): values[rng.integers(len(values))] for _ in range(rng.integers(1, 3))})
        except InputError:
            refused += 1
    assert 1000 < refused < 1500


def test_the_command_names_the_file_and_exits_with_2():
    assert "bad.toml: time.shape: must be" in command("run", study_file({"time.shape": 0}, "bad.toml"), status=2).stderr
    assert (
        "time.risk: is undefined" in command("run", study_file({"time.risk": "log(x)"}), "--out", "r", status=2).stderr
    )
    assert not Path("r").exists()


def test_factors_keep_the_order_of_the_file_quoted_or_not():
    vary = 'time.shape = [1, 2]\ncensoring.light = { censoring.fraction = 0.1 }\n"data.n" = [50]\ntime.scale = [3, 4]'
    loaded = parse_study(f"{BASE}[vary]\n{vary}\n")
    assert [factor.column for factor in loaded.factors] == ["time_shape", "censoring", "data_n", "time_scale"]
    assert [scenario.levels for scenario in loaded.scenarios][:2] == [(1, "light", 50, 3), (1, "light", 50, 4)]


def test_set_changes_varies_and_overrides_a_factor():
    text = presets.read_text(presets.find_study("mokarram-2017"))
    changes = ["time.shape=2", "data.n=100,200", "methods.cox.ties=Breslow", "evaluate.metrics=rmse", "title=a, b"]
    loaded = parse_study(edited(text, [*changes, 'vary."censoring.fraction"=[0.5]']))
    assert [scenario.levels for scenario in loaded.scenarios][:2] == [(2, "H1", 0.5, 100), (2, "H1", 0.5, 200)]
    assert (loaded.title, loaded.scenarios[0].methods[1].settings.ties) == ("a, b", "breslow")
    overridden = parse_study(edited(text, ["methods.ann.hidden=auto"])).scenarios
    assert {scenario.methods[0].settings.hidden for scenario in overridden} == {"auto"}
    assert len({scenario.risk for scenario in overridden}) == 3


@pytest.mark.parametrize(
    ("settings", "key", "value"),
    [
        (["methods.cox.terms=x"], "methods.cox.terms", ["x"]),
        (["time.breaks=1,2", "time.law=piecewise"], "time.breaks", [1, 2]),
        (["covariates.z.law=Categorical", "covariates.z.p=0.4,0.6"], "covariates.z.p", [0.4, 0.6]),
        (["covariates.z.p=0.4,0.6"], "vary.covariates.z.p", [0.4, 0.6]),
        (["parameters.rates=1,2"], "vary.parameters.rates", [1, 2]),
    ],
)
def test_several_values_are_a_list_only_where_the_schema_has_one(settings, key, value):
    assert Draft(edited(BASE, settings)).get(split_key(key)) == value


LAYERED = """
from collections.abc import Sequence
import survtui

@survtui.model("layered")
class Layered:
    def __init__(
        self, layers: list[int] = [4], sizes: tuple[int, ...] = (), tags: Sequence[str] = (), bare=(8, 8),
        widths: list[int] | str = "auto", levels: int = 1,
    ):
        self.sign = 1 if layers == [1, 2] else -1
    def fit(self, x, time, event, rng): pass
    def risk(self, x): return self.sign * x[:, 0]
"""


@pytest.fixture
def layered():
    """A study with a plugin's model, which leaves the catalog afterwards."""
    with patch.dict(MODELS), patch.dict(plugins.loaded):
        plugins.activate(plugins.Plugin("layered.py", LAYERED.encode()))
        yield edited(BASE, ["methods.m.model=layered"])


@pytest.mark.parametrize(
    ("name", "typed", "values"),
    [
        ("layers", "1, 2", [[1, 2]]),
        ("layers", "3", [[3]]),
        ("sizes", "1, 2", [(1, 2)]),
        ("tags", "a, b", [["a", "b"]]),
        ("bare", "1, 2", [[1, 2]]),
        ("levels", "1, 2", [1, 2]),
    ],
)
def test_set_and_the_forms_agree_on_a_plugins_lists(layered, name, typed, values):
    text = edited(layered, [f"methods.m.{name}={typed}"])
    assert [getattr(scenario.methods[-1].settings, name) for scenario in parse_study(text).scenarios] == values
    draft = Draft(layered)
    field = next(field for field in all_fields(draft) if field.key == ("methods", "m", name))
    field.write(draft, typed)
    assert (draft.text, field.read(draft)) == (text, typed)


def test_set_leaves_a_single_value_alone_where_a_list_setting_takes_one(layered):
    assert Draft(edited(layered, ["methods.m.widths=wide"])).get(("methods", "m", "widths")) == "wide"


def test_a_plugin_is_given_the_list_from_the_command_line():
    Path("layered.py").write_text(LAYERED)
    settings = ["--set", "methods.m.layers=1,2", "--set", "methods.m.model=layered"]
    command("run", study_file(), *settings, "--plugin", "layered.py", "--out", "run", "--workers", 1)
    (concordance,) = survtui.load_run("run").summary.query("method == 'm'").est
    assert concordance > 0.6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: b"\xef\xbb\xbf" + text.replace("\n", "  \r\n\r\n").encode(), None),
        (lambda text: text.replace('"weibull"', '"Weibull"').replace('"ph"', '"PH"').encode(), None),
        (lambda text: text.replace("1.5", "1,5").encode(), "Write decimals with a point"),
        (lambda text: text.replace('"ph"', "“ph”").encode(), "straight quotation marks"),
        (lambda text: text.replace("[time]", "[Time]").encode(), 'Did you mean "time"'),
        (lambda text: text.encode("utf-16"), "Save the file as UTF-8"),
        (lambda text: text.encode() + b"#" * 1_000_000, "limit of 1,000,000 bytes"),
    ],
)
def test_study_files_as_people_save_them(change, message):
    Path("s.toml").write_bytes(change(BASE))
    if message:
        with pytest.raises(InputError, match=message):
            survtui.load_study("s.toml")
    else:
        assert survtui.load_study("s.toml").scenarios[0].time == study().scenarios[0].time


def all_fields(draft):
    return [field for section in forms.SECTIONS for group in forms.groups_of(draft, section) for field in group.fields]


@pytest.mark.parametrize("preset", BUILT_IN, ids=lambda preset: preset.name)
def test_every_preset_passes_through_the_forms_unchanged(preset):
    draft = Draft(text := preset.path.read_text())
    assert "?" in preset.description
    for field in all_fields(draft):
        assert field.problem(draft) is None and "does not apply" not in field.help
        field.write(draft, field.read(draft))
    assert draft.text == text


@pytest.mark.parametrize("preset", BUILT_IN, ids=lambda preset: preset.name)
def test_the_forms_can_say_everything_that_a_preset_says(preset):
    original, rebuilt = Draft(preset.path.read_text()), Draft("format = 1\n")
    for field in all_fields(original):
        if field.kind != "name":
            field.write(rebuilt, field.read(original))
    for key in original.factors():  # a value that a factor overrides is not shown, and has no effect
        original.put(split_key(key), None)
    assert rebuilt.tables == original.tables


def test_editing_keeps_comments_and_follows_a_rename():
    draft = Draft(presets.find_study("other-distributions").read_text())
    draft.rename(("methods", "ann"), "net [a]")
    draft.remove(("methods", "matched"))
    draft.put(("methods", "cox", "ties"), "breslow")
    assert list(tomllib.loads(draft.text)["methods"]) == ["net [a]", "cox", "weibull"]
    scenario = parse_study(draft.text).scenarios[0]
    assert (scenario.methods[0].settings.hidden, scenario.evaluate.compare) == (3, [["net [a]", "cox"]])
    draft = Draft(presets.find_study("sparse-cox").read_text())
    draft.put(("covariates", "x", "count"), 12)
    assert "count = 12 }  # x1 ... x10" in draft.text
