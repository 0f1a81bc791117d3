"""The log-rank test as the model of a fit, where its one covariate has more than two levels."""

from survtui import text
from survtui.analysis import as_json
from survtui.core.fits import Fit, FitSummary
from survtui.core.rows import Rows
from survtui.methods.group_tests import logrank_test
from survtui.study.method_settings import LogRank, Method


def suits(rows: Rows, settings: Method) -> bool:
    is_plain = isinstance(settings, LogRank) and not settings.is_weighted
    return is_plain and len(rows.design.terms) == 1 and len(rows.design.columns) > 1


class ManyGroupsTest(Fit):
    def __init__(self, train: Rows) -> None:
        super().__init__(train)
        level = train.x.argmax(axis=0) + train.x.any(axis=0)
        self._test = logrank_test(train.data, level)

    def summary(self) -> FitSummary:
        chi_squared, df, p = self._test
        return FitSummary(
            rows=len(self.trained_on),
            figures={"Chi-squared": f"{chi_squared:.4f} on {df} df", "p": text.p_value(p)},
            details=as_json.of_test(self._test),
        )
