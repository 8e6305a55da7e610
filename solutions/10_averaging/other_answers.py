# These run in the lesson's namespace, where `make_model` is defined.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined"
import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score


def out_of_fold_predictions(name: str, X: np.ndarray, y: np.ndarray, n_splits: int = 5, seed: int = 0) -> list[float]:
    return list(cross_val_predict(make_model(name), X, y, cv=KFold(n_splits, shuffle=True, random_state=seed)))


def mean_disagreement(predictions: pd.DataFrame) -> float:
    return np.mean([(guess - row.mean()) ** 2 for row in predictions.to_numpy() for guess in row])


def rank_average(scores: pd.DataFrame) -> np.ndarray:
    for col in scores:
        scores[col] = rankdata(scores[col])
    return scores.to_numpy().sum(axis=1) / scores.size


def rank_average__2(scores: pd.DataFrame) -> pd.Series:
    return scores.rank(pct=True).T.mean()


def fit_blend_weights(predictions: pd.DataFrame, y: np.ndarray) -> pd.Series:
    regression = LinearRegression(fit_intercept=False, positive=True).fit(predictions, y)
    return pd.Series(regression.coef_, index=predictions.columns)


def cv_rmse_of_weights(predictions: pd.DataFrame, y: np.ndarray, n_splits: int = 5, seed: int = 0) -> float:
    combiner = LinearRegression(fit_intercept=False, positive=True)
    folds = KFold(n_splits, shuffle=True, random_state=seed)
    return -cross_val_score(combiner, predictions, y, cv=folds, scoring="neg_root_mean_squared_error").mean()


def blend_new_rows(
    names: list[str], X: np.ndarray, y: np.ndarray, X_new: np.ndarray, n_splits: int = 5, seed: int = 0
) -> np.ndarray:
    stack = StackingRegressor(
        [(name, make_model(name)) for name in names],
        LinearRegression(fit_intercept=False, positive=True),
        cv=KFold(n_splits, shuffle=True, random_state=seed),
    )
    return stack.fit(X, y).predict(X_new)
