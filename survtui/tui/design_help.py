"""What the Design screen says about a section, and about the field under the cursor."""

from survtui import text
from survtui.editing.draft import Draft
from survtui.editing.outline import Outline
from survtui.tui.widgets.form import FieldRow

_HINTS = {
    "Study": "PgDn goes through the sections, and Ctrl+F to any setting. Ctrl+N adds a parameter.",
    "Data": "Typing 100, 200 into a field makes a scenario of each value.",
    "Covariates": "Ctrl+N adds a covariate, and F8 removes this one.",
    "Time": "To delay an effect until time 6, multiply it by (t > 6). Ctrl+N adds a competing cause; F8 removes one.",
    "Methods": "Ctrl+N adds a method, and F8 removes this one.",
    "Evaluate": "Ctrl+N adds an estimand, for bias, coverage and power, and F8 removes this one.",
    "Censoring": "Leave these empty for no censoring.",
    "Trial": "Leave these empty unless the study is a clinical trial.",
    "Factors": "Typing 1, 2, 3 into any field makes it a factor. Ctrl+N adds a labelled level, "
    "which can change several settings at once, and F8 removes one, or the search.",
}
_HINTS_IN_A_TRIAL = {
    "Censoring": "This is dropout. For 5% by time 12, choose exponential, with the time -12 / log(0.95).",
    "Trial": "The people are under Data, the effect and its delay under Time, and dropout under Censoring.",
}


def hint_for(section: str, draft: Draft) -> str:
    outline = Outline(draft)
    if section in ("Covariates", "Time", "Censoring", "Trial") and not outline.is_simulated:
        return "The rows and outcomes are the file's own. To simulate outcomes, choose a distribution under Time."
    if section in _HINTS_IN_A_TRIAL and outline.has("trial"):
        return _HINTS_IN_A_TRIAL[section]
    return _HINTS[section]


def help_for(row: FieldRow, draft: Draft) -> str:
    field = row.field
    if offers := row.input.offers():
        first, *others = offers
        return f"Tab completes {first}" + (f"   Also: {text.listing(others, 8)}" if others else "")
    sentences = [f"{field.dotted}:", field.help]
    if factor := field.varied_by(draft):
        sentences.append(f"The factor {factor} overrides it.")
    elif field.is_solved_for(draft):
        sentences.append("The search replaces it; this value is only previewed.")
    elif field.choices:
        sentences.append("Enter lists the choices.")
    elif field.vocabulary and field.kind == "text":
        sentences.append("Tab completes names.")
    return " ".join(sentences)
