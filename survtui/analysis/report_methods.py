"""The methods section of a fit's report, in words."""

from typing import TYPE_CHECKING

from survtui import __version__
from survtui.analysis import usage
from survtui.analysis.charts import time_label
from survtui.files.events import event_values
from survtui.study.catalog import own_settings
from survtui.study.settings import wording_of
from survtui.text import count, listing

if TYPE_CHECKING:
    from survtui.analysis.result import FitResult

SIGNATURE = "The analysis was done with survtui"  # by which an earlier report is known
_MODEL_NAMES = {
    "cox": "Cox regression",
    "sparse_cox": "Best-subset Cox regression",
    "lasso_cox": "Penalised Cox regression",
    "fine_gray": "Fine-Gray regression",
    "lognormal": "Log-normal regression",
    "loglogistic": "Log-logistic regression",
    "spline": "Royston-Parmar spline regression",
    "forest": "Random survival forest regression",
    "kaplan_meier": "Kaplan-Meier analysis",
    "aalen_johansen": "Aalen-Johansen analysis",
    "logrank": "Log-rank testing",
    "maxcombo": "MaxCombo testing",
}
_RANDOM_MODELS = ("lasso_cox", "forest")


def _name(model: str) -> str:
    return _MODEL_NAMES.get(model, f"{model.capitalize()} regression")


def title(result: "FitResult") -> str:
    name = _name(result.model)
    return f"{name} of {result.source}" if result.source else name


def paragraphs(result: "FitResult") -> list[str]:
    parts = [_data(result), _curves(result), _model(result) + _predictions(result)]
    parts[-1].append(f"{SIGNATURE} {__version__}.")
    return [" ".join(sentences) for sentences in parts]


def _data(result: "FitResult") -> list[str]:
    cohort, reading, data = result.cohort, result.cohort.reading, result.cohort.data
    events = event_values(cohort.frame[reading.event].loc[cohort.row_numbers[data.event]])
    sentences = [
        f"Of {count(len(cohort.frame), 'row')}, {result.n:,} were analysed, with {count(data.events, 'event')} "
        f"({reading.event} = {listing(events) or 'none'})."
    ]
    if cohort.causes:
        competed = count(int(data.competed.sum()), "row")
        sentences.append(f"Another {competed} ended in a competing event ({reading.event} = {listing(cohort.causes)}).")
    if reading.origin:
        sentences.append(f"Follow-up was the {time_label(cohort)}, up to {reading.time}.")
    else:
        sentences.append(f'Follow-up was taken from the column "{reading.time}".')
    if reading.entry:
        sentences.append(f'Each row was at risk only after its "{reading.entry}".')
    if data.subject is not None:
        subjects = count(usage.as_dict(cohort)["subjects"], "subject")
        sentences.append(f'The rows were intervals of the follow-up of {subjects}, told apart by "{reading.id}".')
    if reading.weights:
        sentences.append(f'Rows were weighted by "{reading.weights}".')
    return sentences


def _curves(result: "FitResult") -> list[str]:
    groups = result.groups()
    estimate = "Survival was estimated by the Kaplan-Meier method"
    if groups.has_causes:
        estimate = "The cumulative incidence was estimated by the Aalen-Johansen method"
    sentences = [f"{estimate}, with pointwise 95% limits on the log(−log) scale."]
    if groups.movers:
        sentences.append(f"Subjects moved between the curves as their {result.group} changed (Simon and Makuch).")
    if len(groups.names) > 1 and not isinstance(groups.test(), str):
        test = "Gray's test" if groups.has_causes else "the log-rank test"
        sentences.append(f"The groups of {result.group} were compared by {test}.")
    return sentences


def _model(result: "FitResult") -> list[str]:
    if not result.uses_covariates:
        return []
    reading = result.cohort.reading
    terms = listing((term.name for term in result.rows.design.terms), 50) or "none"
    sentences = [f"{_name(result.model)} was used, with these terms: {terms}."]
    if ties := getattr(result.method, "ties", None):
        sentences.append(f"Tied times were handled by {ties.capitalize()}'s method.")
    for name, field in own_settings(result.model).items():
        value = getattr(result.method, name)
        if name != "ties" and value != field.default:
            sentences.append(
                f"{wording_of(field).label or name}: {listing(value) if isinstance(value, list) else value}."
            )
    if result.model in _RANDOM_MODELS:
        sentences.append(f"The seed of its random draws was {result.seed}.")
    if reading.strata:
        sentences.append(f"Rows were compared within strata of {listing(reading.strata)}.")
    if reading.cluster:
        sentences.append(f'Standard errors are robust, with "{reading.cluster}" as the cluster.')
    elif reading.weights:
        sentences.append("Standard errors are robust.")
    if result.cohort.causes and not result.is_of_incidence:
        sentences.append("The model is of the cause-specific hazard, so competing events ended follow-up.")
    if result.tests_hazards:
        sentences.append(
            "Proportional hazards were checked by the score test of Grambsch and Therneau, on the Kaplan-Meier scale "
            "of time."
        )
    return sentences


def _predictions(result: "FitResult") -> list[str]:
    if result.predicted and result.uses_covariates and result.cohort.causes and not result.is_of_incidence:
        return ["To predict the incidence, the same model was fitted to each competing cause."]
    return []
