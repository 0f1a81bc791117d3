"""A report describes the study that was run."""

import html

import pytest
from outputs import finished_run
from shared_studies import ESTIMATION, PREDICTION, RESAMPLED

ON_HAZARD = "multiplies the hazard by exp(risk)"
ON_TIME = "multiplies the event time by exp(-risk)"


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
    assert ON_HAZARD in line_of(estimation, "The risk is 0.7*x - 0.5*z.") and ON_TIME not in estimation
    assert ON_TIME in line_of(prediction, "The risk is 0.7*x - 0.5*z.") and ON_HAZARD not in prediction


def test_the_laws_are_given_with_their_settings(estimation, prediction):
    assert line_of(estimation, "x: law").endswith("law = normal; mean = 0; sd = 1.")
    assert line_of(estimation, "z: law").endswith("law = bernoulli; p = 0.08.")
    assert "law = weibull; shape = 1.5. S(t) = exp(-(t / scale)^shape)" in line_of(estimation, "Event times:")
    assert "law = lognormal; meanlog varies; sdlog = 0.8. log T is normal." in line_of(prediction, "Event times:")


def test_only_a_censoring_fraction_is_said_to_be_solved_for(estimation, prediction):
    assert "law = uniform; fraction = 0.3. The censoring time is solved" in line_of(estimation, "Censoring:")
    assert line_of(prediction, "Censoring:").endswith("law = exponential; time = 4; end = 6.")


def test_the_design_has_its_factors_replicates_and_seed(estimation, prediction):
    assert "2 scenarios, with 60 replicates each, from the seed 3." in estimation
    assert "4 scenarios, with 60 replicates each, from the seed 3." in prediction
    assert line_of(prediction, "data.n:").endswith(": 50, 150")
    assert line_of(prediction, "time.meanlog:").endswith(": 0, 0.25")


def test_the_sizes_are_those_of_the_study(estimation, prediction):
    assert line_of(estimation, "Each data set") == "Each data set varies in size."
    assert "40% of its rows are held out" in line_of(prediction, "Each data set")


def test_the_aim_is_the_description_or_else_the_methods(estimation, prediction):
    assert "### Aims\n\nDoes adjusting for z matter?\n" in estimation
    assert "### Aims\n\nTo assess full, short, weibull, blind.\n" in prediction


def test_each_method_has_its_own_model_and_terms(prediction):
    assert "Cox regression" in line_of(prediction, "full:") and "terms" not in line_of(prediction, "full:")
    assert "terms = x;" in line_of(prediction, "short:") and "terms = z;" in line_of(prediction, "blind:")
    assert "Weibull regression" in line_of(prediction, "weibull:")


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
    assert verdict.startswith("full is best.") and f"<p>{verdict}</p>" in report
