from collections.abc import Iterator
from statistics import fmean, pstdev
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_score


def holdout_mse(train_df: pd.DataFrame, holdout_df: pd.DataFrame, feature: str, target: str) -> float:
    model = LinearRegression().fit(train_df[[feature]], train_df[target])
    return mean_squared_error(holdout_df[target], model.predict(holdout_df[[feature]]))


def make_folds(n_rows: int, n_splits: int, seed: int) -> list[list[int]]:
    import random

    positions = list(range(n_rows))
    random.Random(seed).shuffle(positions)
    return [positions[start::n_splits] for start in range(n_splits)]


def make_folds__2(n_rows: int, n_splits: int, seed: int) -> Iterator[np.ndarray]:
    for _, fold in KFold(n_splits, shuffle=True, random_state=seed).split(np.zeros(n_rows)):
        yield fold


def folds_to_splits(folds: list[np.ndarray]) -> Iterator[list[Any]]:
    everything = {position for fold in folds for position in fold}
    for fold in folds:
        yield [everything - set(fold), sorted(fold)]


def mse_by_fold(df: pd.DataFrame, feature: str, target: str, splits: list) -> pd.Series:
    scoring = "neg_mean_squared_error"
    return pd.Series(-cross_val_score(LinearRegression(), df[[feature]], df[target], cv=splits, scoring=scoring))


def rmse_and_spread(fold_mses: list[float]) -> list[float]:
    rmses = [mse**0.5 for mse in fold_mses]
    return [fmean(rmses), pstdev(rmses)]


def final_predictions(df: pd.DataFrame, new_df: pd.DataFrame, feature: str, target: str, splits: list) -> tuple:
    scores = cross_val_score(LinearRegression(), df[[feature]], df[target], cv=splits, scoring="neg_mean_squared_error")
    slope = df[feature].cov(df[target]) / df[feature].var()
    return df[target].mean() + slope * (new_df[feature] - df[feature].mean()), -scores.mean()
