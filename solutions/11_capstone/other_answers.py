from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, TimeSeriesSplit


def solo_aucs(df: pd.DataFrame, columns: list[str], target: str) -> pd.Series:
    aucs = {}
    for col in columns:
        gaps = np.subtract.outer(df.loc[df[target] == 1, col].to_numpy(), df.loc[df[target] == 0, col].to_numpy())
        aucs[col] = 0.5 + abs(np.sign(gaps).mean()) / 2
    return pd.Series(aucs)


def encode_for_split(df: pd.DataFrame, col: str, train: np.ndarray, k: float) -> list[float]:
    encoded = np.zeros(len(df))
    jobs = [(train, np.arange(len(df)))] + [(train[others], train[fold]) for others, fold in KFold(3).split(train)]
    for sources, rows in jobs:
        known = df.iloc[sources]
        totals = known.groupby(col)["late"].agg(["sum", "size"]).reindex(df[col].iloc[rows], fill_value=0)
        encoded[rows] = (totals["sum"] + k * known["late"].mean()) / (totals["size"] + k)
    return encoded.tolist()


def recent_late_rate(df: pd.DataFrame, window: int) -> list[float]:
    daily = df.groupby("day")["late"].mean()
    recent = {today: daily.loc[today - window : today - 1].mean() for today in daily.index}
    return [recent[today] for today in df["day"]]


def recent_late_rate__2(df: pd.DataFrame, window: int) -> pd.Series:
    recent = df.groupby("day")["late"].mean().rolling(window, min_periods=1).mean()
    df["day"] -= 1
    return df["day"].map(recent)


def splits_by_day(day: np.ndarray, n_splits: int) -> Iterator[list[list[int]]]:
    rows = [np.flatnonzero(day == today).tolist() for today in sorted(set(day))]
    for pair in TimeSeriesSplit(n_splits).split(np.arange(len(rows))):
        yield [[row for at in part for row in rows[at]] for part in pair]


def repeat_late_rows(late: np.ndarray, train: np.ndarray) -> list[int]:
    return np.repeat(train, 1 + late[train]).tolist()


def scores_of_the_choice(table: np.ndarray) -> np.ndarray:
    return table[np.arange(1, len(table)), table.cumsum(axis=0).argmax(axis=1)[:-1]]
