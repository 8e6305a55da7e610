from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri_exp
from scipy.stats import binom
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold


def upper_tail_p_value(successes: Any, count: Any, prior: float) -> Any:
    return 1 - binom.cdf(successes, count, prior) + binom.pmf(successes, count, prior)


def upper_tail_p_value__2(successes: Any, count: Any, prior: float) -> Any:
    return binom.cdf(count - successes, count, 1 - prior).tolist()


def mid_p_value(successes: Any, count: Any, prior: float) -> Any:
    return binom.sf(successes - 1, count, prior) - 0.5 * binom.pmf(successes, count, prior)


def mid_p_value__2(successes: Any, count: Any, prior: float) -> Any:
    return (1 - (binom.cdf(successes, count, prior) + binom.cdf(successes - 1, count, prior)) / 2).tolist()


def mid_p_probit(successes: int, count: int, prior: float) -> float:
    logs = binom.logpmf(range(count + 1), count, prior)
    half = logs[successes] + np.log(0.5)
    below = np.logaddexp.reduce([half, *logs[:successes]])
    above = np.logaddexp.reduce([half, *logs[successes + 1 :]])
    return float(np.sign(above - below) * -ndtri_exp(min(below, above)))


def fit_apply_p_value_te(train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str) -> list[float]:
    prior = train_df[target].sum() / len(train_df)
    totals = train_df.groupby(col)[target].agg(["sum", "size"])
    upper = binom.sf(totals["sum"] - 1, totals["size"], prior)
    lower = binom.cdf(totals["sum"], totals["size"], prior)
    known = dict(zip(totals.index, (upper + 1 - lower) / 2))
    return [known.get(category, 0.5) for category in holdout_df[col]]


def fit_apply_p_value_te__2(train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str) -> pd.Series:
    groups = train_df.groupby(col)[target]
    successes, count = (holdout_df[col].map(totals).fillna(0) for totals in (groups.sum(), groups.size()))
    holdout_df[col] = mid_p_value(successes, count, train_df[target].mean())
    return holdout_df[col]


def out_of_fold_p_value_te(
    train_df: pd.DataFrame, col: str, target: str, n_splits: int = 5, seed: int = 0
) -> pd.Series:
    encoded = pd.Series(np.nan, index=train_df.index)
    for _, fold in KFold(n_splits, shuffle=True, random_state=seed).split(train_df):
        labels = train_df.index[fold]
        encoded[labels] = list(fit_apply_p_value_te(train_df.drop(labels), train_df.loc[labels], col, target))
    return encoded


def p_value_auc_gain(train_df: pd.DataFrame, holdout_df: pd.DataFrame, col: str, target: str, k: float) -> float:
    prior = train_df[target].mean()
    groups = train_df.groupby(col)[target]
    smoothed = holdout_df[col].map((groups.sum() + k * prior) / (groups.size() + k)).fillna(prior)
    p_values = fit_apply_p_value_te(train_df, holdout_df, col, target)
    return 1 - roc_auc_score(holdout_df[target], p_values) - roc_auc_score(holdout_df[target], smoothed)
