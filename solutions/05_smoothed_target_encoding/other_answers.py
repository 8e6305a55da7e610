from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder


def plain_mean_encode(train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str) -> list[float]:
    means = {category: sum(rows) / len(rows) for category, rows in train_df[target].groupby(train_df[col])}
    prior = train_df[target].mean()
    return [means.get(category, prior) for category in holdout_df[col]]


def shrink_towards_prior(mean: Any, count: Any, prior: float, k: float) -> Any:
    return (count * mean + k * prior) / (count + k)


def smoothed_target_encode(
    train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str, k: float
) -> pd.Series:
    prior = train_df[target].mean()
    totals = train_df.groupby(col)[target].agg(["sum", "count"]).reset_index()
    joined = holdout_df.merge(totals, on=col, how="left")
    return ((joined["sum"] + k * prior) / (joined["count"] + k)).fillna(prior)


def smoothed_target_encode__2(
    train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str, k: float
) -> np.ndarray:
    encoder = TargetEncoder(smooth=k, target_type="continuous").fit(train_df[[col]], train_df[target])
    return encoder.transform(holdout_df[[col]]).ravel()


def score_line_on_encoding(
    train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str, k: float
) -> list[float]:
    for rows in (train_df, holdout_df):
        rows["x"] = list(smoothed_target_encode(train_df, rows, col, target, k))
    line = np.polyfit(train_df["x"], train_df[target], 1)
    return [((np.polyval(line, rows["x"]) - rows[target]) ** 2).mean() ** 0.5 for rows in (train_df, holdout_df)]


def cv_rmse_of_encoding(
    df: pd.DataFrame, col: str, target: str, k: float, n_splits: int = 5, random_state: int = 0
) -> float:
    total = 0.0
    for _, rows in KFold(n_splits, shuffle=True, random_state=random_state).split(df):
        fold = df.iloc[rows]
        misses = fold[target] - list(smoothed_target_encode(df.drop(fold.index), fold, col, target, k))
        total += (misses**2).mean() ** 0.5
    return total / n_splits
