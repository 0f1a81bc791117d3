import numpy as np
import pytest
from scipy import stats

from survtui.core.chi_squared import chi_squared_p


@pytest.mark.parametrize("df", [1, 2, 3, 10, 199, 5000])
def test_the_tail_is_scipys(df):
    for statistic in [0, np.inf, *(df * np.geomspace(1e-6, 300, 60))]:
        assert chi_squared_p(statistic, df) == pytest.approx(stats.chi2.sf(statistic, df), rel=1e-9, abs=1e-300)
