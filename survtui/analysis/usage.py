"""What a fit allowed for beyond right censoring, for its header and its JSON."""

from typing import Any

import numpy as np

from survtui.files.cohort import Cohort
from survtui.methods.sandwich import needs_sandwich
from survtui.text import listing


def as_dict(cohort: Cohort) -> dict[str, Any]:
    """Only the keys that apply."""
    reading, data = cohort.reading, cohort.data
    used: dict[str, Any] = {}
    if reading.entry:
        used["entry"] = reading.entry
    if data.subject is not None:
        used |= {"id": reading.id, "subjects": len(np.unique(data.subject))}
    if data.cause is not None:
        used["competing"] = {name: int(np.sum(data.cause == code)) for code, name in enumerate(cohort.causes, 2)}
    if reading.strata:
        used["strata"] = list(reading.strata)
    if reading.weights:
        used["weights"] = reading.weights
    if data.cluster is not None:
        used |= {"cluster": reading.cluster, "clusters": len(np.unique(data.cluster))}
    if needs_sandwich(data):
        used["robust"] = True
    return used


def figures(cohort: Cohort) -> dict[str, str]:
    used, shown = as_dict(cohort), {}
    if "competing" in used:
        totals = (f"{cohort.reading.event} = {name} ({total:,})" for name, total in used["competing"].items())
        shown["Competing events"] = listing(totals)
    if "subjects" in used:
        shown["Subjects"] = f"{used['subjects']:,}"
    if "entry" in used:
        shown["Entry"] = used["entry"]
    if "strata" in used:
        shown["Strata"] = listing(used["strata"])
    if "weights" in used:
        shown["Weights"] = used["weights"]
    if "clusters" in used:
        shown["Clusters"] = f"{used['clusters']:,} ({used['cluster']})"
    if "robust" in used:
        shown["Errors"] = "robust"
    return shown
