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
    sources = dict.fromkeys(range(len(df)), train)
    for others, fold in KFold(3).split(train):
        sources.update(dict.fromkeys(train[fold], train[others]))
    encoded = []
    for row in range(len(df)):
        known = df.iloc[sources[row]]
        alike = known.loc[known[col] == df[col].iloc[row], "late"]
        encoded.append((alike.sum() + k * known["late"].mean()) / (len(alike) + k))
    return encoded


def recent_late_rate(df: pd.DataFrame, window: int) -> list[float]:
    return [
        df[df["day"].between(today - window, today - 1)].groupby("day")["late"].mean().mean() for today in df["day"]
    ]


def recent_late_rate__2(df: pd.DataFrame, window: int) -> pd.Series:
    recent = df.groupby("day")["late"].mean().rolling(window, min_periods=1).mean()
    df["day"] -= 1
    return df["day"].map(recent)


def splits_by_day(day: np.ndarray, n_splits: int) -> Iterator[list[list[int]]]:
    rows = [[row for row, one in enumerate(day) if one == today] for today in sorted(set(day))]
    for pair in TimeSeriesSplit(n_splits).split(np.arange(len(rows))):
        yield [[row for at in part for row in rows[at]] for part in pair]


def repeat_late_rows(late: np.ndarray, train: np.ndarray) -> list[int]:
    return np.repeat(train, 1 + late[train]).tolist()


def scores_of_the_choice(table: np.ndarray) -> np.ndarray:
    return table[np.arange(1, len(table)), table.cumsum(axis=0).argmax(axis=1)[:-1]]
