"""How the covariates that a model keeps compare with those that matter."""

from survtui.errors import Failure
from survtui.study.support import Support


def exact_support(kept: frozenset[str], support: Support) -> float:
    return float(support.behind(kept) == support.true)


def support_size(kept: frozenset[str], support: Support) -> float:
    return float(len(kept))


def support_recall(kept: frozenset[str], support: Support) -> float:
    if not support.true:
        raise Failure("undefined", "no covariate matters, so there is nothing to recall")
    return len(support.behind(kept) & support.true) / len(support.true)


def support_fdr(kept: frozenset[str], support: Support) -> float:
    found = support.behind(kept)
    return len(found - support.true) / max(1, len(found))
