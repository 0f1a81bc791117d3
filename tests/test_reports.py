"""A report describes the study that was run."""

import html

import pytest
from outputs import finished_run
from shared_studies import ESTIMATION, PREDICTION, RESAMPLED
from support import study

from survtui.engine.setup import prepare_run
from survtui.report.document import Bullets
from survtui.report.mechanism import simulated_data
from survtui.report.methods import methods_section
from survtui.results.run import Results

ON_HAZARD = "multiplies the hazard by exp(risk)"
ON_TIME = "multiplies the event time by exp(−risk)"


def plain_report(tmp_path_factory, changes):
    return html.unescape(finished_run(tmp_path_factory, changes).report("md")).replace("\\", "")


@pytest.fixture
def estimation(tmp_path_factory):
    return plain_report(tmp_path_factory, ESTIMATION)


@pytest.fixture
def prediction(tmp_path_factory):
    return plain_report(tmp_path_factory, PREDICTION)


def line_of(report, start):
    """The one line or bullet that starts so."""
    (line,) = [line for line in report.splitlines() if line.removeprefix("- ").startswith(start)]
    return line


def test_ph_acts_on_the_hazard_and_aft_on_the_time(estimation, prediction):
    assert f"The risk score is 0.7*x - 0.5*z. It {ON_HAZARD}." in estimation and ON_TIME not in estimation
    assert f"The risk score is 0.7*x - 0.5*z. It {ON_TIME}." in prediction and ON_HAZARD not in prediction


def test_the_laws_are_given_in_words_with_their_settings(estimation, prediction):
    assert "- x is normal with mean 0 and standard deviation 1.\n" in estimation
    assert "- z is 1 with probability 0.08, and otherwise 0.\n" in estimation
    assert "Weibull with shape 1.5 and scale 1" in line_of(estimation, "Event times")
    assert "a mean log time of 0 or 0.25 and a standard deviation of log time of 0.8" in prediction
    for report in (estimation, prediction):
        assert " = " not in report and "data_n" not in report and "data.n" not in report


def test_a_law_that_varies_is_given_for_each_of_its_scenarios():
    laws = {"a": {"time.law": "gompertz"}, "b": {"time.law": "loglogistic", "time.scale": 2}}
    changed = study({"vary": {"baseline": laws}, "covariates.z.p": "expit(x)"})
    _, bullets = simulated_data(changed.scenarios, "")
    _, z, times, _ = bullets.items
    assert z == "z is 1 with probability expit(x), and otherwise 0."
    assert "In some scenarios: Event times are Gompertz with shape 1.5 and rate 1," in times
    assert "In other scenarios: Event times are log-logistic with shape 1.5 and scale 2," in times


def test_only_a_censoring_fraction_is_said_to_be_solved_for(estimation, prediction):
    assert "uniform from 0 to a bound that is solved so that 30% are expected" in line_of(estimation, "Censoring")
    assert line_of(prediction, "Censoring").endswith("exponential with mean 4. Follow-up ends at time 6.")


def test_the_design_has_its_factors_replicates_and_seed(estimation, prediction):
    assert "2 scenarios, with 60 replicates each, from the seed 3." in estimation
    assert "4 scenarios, with 60 replicates each, from the seed 3." in prediction
    assert line_of(prediction, "Sample size:").endswith(": 50 and 150.")
    assert line_of(prediction, "Mean of log time:").endswith(": 0 and 0.25.")


def test_the_sizes_are_those_of_the_study(estimation, prediction):
    assert line_of(estimation, "Each data set") == "Each data set has 30 or 80 people."
    assert "40% are held out" in line_of(prediction, "Each data set")


def test_the_aim_is_the_description_or_else_the_methods(estimation, prediction):
    assert "### Aims\n\nDoes adjusting for z matter?\n" in estimation
    assert "### Aims\n\nTo compare full, short, weibull and blind by " in prediction


def test_each_method_has_its_own_model_and_terms(prediction):
    assert "Cox regression on x and z, with Efron's" in line_of(prediction, "full:")
    assert "on x," in line_of(prediction, "short:") and "on z," in line_of(prediction, "blind:")
    assert "Weibull regression" in line_of(prediction, "weibull:")


def test_a_method_that_varies_is_given_in_each_of_its_forms():
    vary = {"methods.cox.ties": ["efron", "breslow"], "methods.cox.ridge": [1, 2]}
    loaded = study({"vary": vary})
    parts = methods_section(loaded, Results(prepare_run(loaded, None)))
    (cox,) = [item for part in parts if isinstance(part, Bullets) for item in part.items if item.startswith("cox:")]
    assert cox == (
        "cox: Cox regression on x and z, with Efron's method for ties and a ridge penalty of 1 or 2. In other "
        "scenarios: Cox regression on x and z, with Breslow's method for ties and a ridge penalty of 1 or 2."
    )


def test_each_metric_has_its_own_description(estimation, prediction):
    assert "ROC area for an event by the median time" in line_of(prediction, "AUC at the median:")
    assert "Squared error of the predicted survival at the horizon" in line_of(prediction, "Brier score:")
    assert "DeLong" in prediction and "DeLong" not in estimation


def test_published_values_name_their_source(prediction):
    assert "Published values: An earlier paper." in prediction


def test_a_simulation_gives_monte_carlo_errors(prediction):
    assert "± is the Monte Carlo standard error" in prediction and "Nadeau" not in prediction


def test_a_study_of_a_file_gives_its_counts_its_verdict_and_corrected_errors(tmp_path_factory):
    run = finished_run(tmp_path_factory, RESAMPLED)
    report = html.unescape(run.report("html"))
    assert "400 complete rows of a data file, with the covariates a, b, c, and 249 events" in report
    assert "split that holds out 120 rows" in report
    assert "± is the corrected resampled standard error" in report and "Monte Carlo" not in report
    verdict = run.section("harrell_c")[2]
    assert (
        verdict.startswith("full leads short by")
        and verdict.endswith("full is best.")
        and f"<p>{verdict}</p>" in report
    )
