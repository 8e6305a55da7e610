from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor


def positives_by_fold(y: pd.Series, splits: list[tuple]) -> Iterator[int]:
    values = list(y)
    return (sum(values[position] == 1 for position in fold) for _, fold in splits)


def auc_from_pairs(y: np.ndarray, risk: np.ndarray) -> float:
    return roc_auc_score(y, risk) if len(set(y)) == 2 else float("nan")


def stratified_fold_numbers(y: np.ndarray, n_splits: int, seed: int) -> list[int]:
    numbers = {}
    for number, (_, fold) in enumerate(StratifiedKFold(n_splits, shuffle=True, random_state=seed).split(y, y)):
        numbers.update(dict.fromkeys(fold, number))
    return [numbers[position] for position in range(len(y))]


def stratified_fold_numbers__2(y: np.ndarray, n_splits: int, seed: int) -> pd.Series:
    shuffled = pd.Series(y).sample(frac=1, random_state=seed)
    return (shuffled.groupby(shuffled).cumcount() % n_splits).sort_index()


def share_from_seen_groups(groups: pd.Series, train: np.ndarray, validation: np.ndarray) -> float:
    names = list(groups)
    seen = {names[position] for position in train}
    return sum(names[position] in seen for position in validation) / len(validation)


def grouped_fold_numbers(groups: pd.Series, n_splits: int) -> np.ndarray:
    numbers = np.zeros(len(groups))
    for number, (_, fold) in enumerate(GroupKFold(n_splits).split(groups, groups=groups)):
        numbers[fold] = number
    return numbers


def grouped_fold_numbers__2(groups: pd.Series, n_splits: int) -> pd.Series:
    blocks = np.array_split(sorted(Counter(groups)), n_splits)
    return groups.map({name: number for number, block in enumerate(blocks) for name in block})


def rmse_on_unseen_groups(X: np.ndarray, y: np.ndarray, groups: pd.Series, n_neighbors: int) -> float:
    rmses = []
    for name in set(groups):
        held = groups == name
        predicted = KNeighborsRegressor(n_neighbors).fit(X[~held], y[~held]).predict(X[held])
        rmses.append(((y[held] - predicted) ** 2).mean() ** 0.5)
    return sum(rmses) / len(rmses)


def rmse_on_unseen_groups__2(X: np.ndarray, y: np.ndarray, groups: pd.Series, n_neighbors: int) -> float:
    model, cv = KNeighborsRegressor(n_neighbors), GroupKFold(groups.nunique())
    return np.sqrt(-cross_val_score(model, X, y, groups=groups, cv=cv, scoring="neg_mean_squared_error")).mean()
