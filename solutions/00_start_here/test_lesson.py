import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_scikit_learn(solved, seed):
    actual, predicted = np.random.default_rng(seed).normal(size=(2, 17))
    assert solved.mean_absolute_error(actual, predicted) == pytest.approx(mean_absolute_error(actual, predicted))
