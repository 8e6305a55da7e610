from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor


def lag_autocorrelation(values: np.ndarray, lag: int) -> float:
    return pd.Series(values).autocorr(lag)


def expanding_splits(n_rows: int, n_splits: int, fold_size: int) -> list:
    rows = list(range(n_rows))
    splits: list = []
    while len(splits) < n_splits:
        rows, fold = rows[:-fold_size], rows[-fold_size:]
        splits.insert(0, [rows, fold])
    return splits


def sliding_splits(n_rows: int, n_splits: int, fold_size: int, gap: int, window: int) -> Iterator:
    return TimeSeriesSplit(n_splits, test_size=fold_size, gap=gap, max_train_size=window).split(np.zeros(n_rows))


def sliding_splits__2(n_rows: int, n_splits: int, fold_size: int, gap: int, window: int) -> list:
    starts = range(n_rows - n_splits * fold_size, n_rows, fold_size)
    return [(range(start - gap)[-window:], range(start, start + fold_size)) for start in starts]


def past_only_features(values: pd.Series, horizon: int, window: int) -> pd.DataFrame:
    rows = []
    for row in range(len(values)):
        known = list(values)[: max(0, row - horizon + 1)]
        mean = sum(known[-window:]) / window if len(known) >= window else np.nan
        rows.append({"recent_mean": mean, "lag": known[-1] if known else np.nan})
    return pd.DataFrame(rows)


def past_only_features__2(values: pd.Series, horizon: int, window: int) -> pd.DataFrame:
    return pd.DataFrame({"lag": values, "recent_mean": values.rolling(window).mean()}).shift(horizon)


def fill_missing_weeks(values: pd.Series) -> list[float]:
    latest, filled = np.nan, []
    for value in values:
        if not np.isnan(value):
            latest = value
        filled.append(latest)
    return filled


def backtest_table(df: pd.DataFrame, time: str, target: str, n_splits: int) -> float:
    df.sort_values(time, inplace=True)
    model, cv = KNeighborsRegressor(n_neighbors=1), TimeSeriesSplit(n_splits)
    return -cross_val_score(model, df[[time]], df[target], cv=cv, scoring="neg_root_mean_squared_error").mean()
