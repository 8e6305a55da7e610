from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold


def smoothed_loo_te(y: Any, group_sum: Any, group_count: Any, global_mean: float, k: float) -> list[float]:
    rows = zip(y, group_sum, group_count)
    return [global_mean + (total - own - (n - 1) * global_mean) / (n - 1 + k) for own, total, n in rows]


def fit_apply_smoothed_te(train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str, k: float) -> Any:
    prior = np.mean(train_df[target].to_numpy())
    total: dict[Any, float] = {}
    count: dict[Any, int] = {}
    for category, price in zip(train_df[col].tolist(), train_df[target].tolist()):
        total[category], count[category] = total.get(category, 0) + price, count.get(category, 0) + 1
    holdout_df["encoded"] = [(total.get(c, 0) + k * prior) / (count.get(c, 0) + k) for c in holdout_df[col].tolist()]
    return holdout_df["encoded"].to_numpy()


def rmse_for_k(train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str, k: float) -> float:
    y = train_df[target]
    stats = y.groupby(train_df[col]).agg(["sum", "count"]).loc[train_df[col]].to_numpy()
    x = smoothed_loo_te(y.to_numpy(), stats[:, 0], stats[:, 1], y.mean(), k)
    line = np.polyfit(x, y, 1)
    predicted = np.polyval(line, np.asarray(fit_apply_smoothed_te(train_df, holdout_df, col, target, k)))
    return float(np.linalg.norm(predicted - holdout_df[target]) / len(holdout_df) ** 0.5)


def inner_cv_best_k(
    train_df: pd.DataFrame, col: str, target: str, k_candidates: list, n_inner_splits: int = 3, random_state: int = 0
) -> tuple:
    means = pd.Series(0.0, index=sorted(k_candidates))
    for k in k_candidates:
        for a, b in KFold(n_inner_splits, shuffle=True, random_state=random_state).split(train_df):
            means[k] += rmse_for_k(train_df.take(a), train_df.take(b), col, target, k) / n_inner_splits
    return means.idxmin(), means


def naive_cv(
    df: pd.DataFrame, col: str, target: str, k_candidates: list, n_splits: int = 5, random_state: int = 1
) -> list:
    splits = list(KFold(n_splits, shuffle=True, random_state=random_state).split(df))
    return min(
        [sum(rmse_for_k(df.iloc[a], df.iloc[b], col, target, k) for a, b in splits) / n_splits, k] for k in k_candidates
    )


def nested_cv(
    df: pd.DataFrame, col: str, target: str, k_candidates: list, n_outer_splits: int = 5, random_state: int = 1
) -> tuple:
    df = df.reset_index(drop=True)
    total, choices = 0.0, np.zeros(n_outer_splits)
    for at, (_, fold) in enumerate(KFold(n_outer_splits, shuffle=True, random_state=random_state).split(df)):
        rest = df.drop(index=fold)
        choices[at] = inner_cv_best_k(rest, col, target, k_candidates, 3, 0)[0]
        total += rmse_for_k(rest, df.loc[fold], col, target, choices[at])
    return total / n_outer_splits, choices


def compare_k_search(
    df: pd.DataFrame, col: str, target: str, k_candidates: list, n_splits: int = 5, random_state: int = 1
) -> Any:
    arguments = (df, col, target, k_candidates, n_splits, random_state)
    return np.array([nested_cv(*arguments)[0], naive_cv(*arguments)[0]])


def best_column_and_k(
    train_df: pd.DataFrame, columns: list, target: str, k_candidates: list, n_splits: int = 3, random_state: int = 0
) -> list:
    results = {col: naive_cv(train_df, col, target, k_candidates, n_splits, random_state) for col in columns}
    winner = sorted(columns, key=lambda col: results[col][0])[0]
    return [winner, results[winner][1], results[winner][0]]


def compare_column_search(
    df: pd.DataFrame, columns: list, target: str, k_candidates: list, n_splits: int = 5, random_state: int = 1
) -> list:
    naive = min(naive_cv(df, col, target, k_candidates, n_splits, random_state)[0] for col in columns)
    nested = 0.0
    for a, b in KFold(n_splits, shuffle=True, random_state=random_state).split(df):
        winner = best_column_and_k(df.iloc[a], columns, target, k_candidates)
        nested += rmse_for_k(df.iloc[a], df.iloc[b], winner[0], target, winner[1]) / n_splits
    return [nested, naive]
