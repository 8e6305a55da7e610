# These run in the lesson's namespace, where the set-up cell's functions are defined.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined"
from typing import Any

import numpy as np
import optuna
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsRegressor


def count_nested_fits(n_outer: int, n_inner: int, n_trials: int) -> list[int]:
    return [searches * n_inner * n_trials + searches for searches in (n_outer, n_outer + 1)]


def optuna_search(X: Any, y: Any, most_neighbours: int, n_trials: int, seed: int) -> list:
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed + 7))
    trials = []
    for _ in range(n_trials):
        trial = study.ask()
        n = trial.suggest_int("n", 1, most_neighbours)
        trials.append([n, cv_rmse(X, y, KFold(3, shuffle=True, random_state=0), n)])
        study.tell(trial, trials[-1][1])
    return [study.best_trial.params["n"], np.array(trials)]


def nested_optuna(X: Any, y: Any, most_neighbours: int, n_trials: int, n_outer: int, seed: int) -> Any:
    rows = []
    for at, (a, b) in enumerate(KFold(n_outer, shuffle=True, random_state=seed).split(X)):
        best, trials = optuna_search(X[a], y[a], most_neighbours, n_trials, seed + at + 1)
        misses = KNeighborsRegressor(best).fit(X[a], y[a]).predict(X[b]) - y[b]
        rows.append((np.sqrt(np.mean(misses**2)), best, trials))
    return tuple(zip(*rows))


def tune_then_test(X: Any, y: Any, train: Any, validation: Any, test: Any, candidates: list) -> list:
    best = candidates[np.argmin([holdout_rmse(X, y, train, validation, n) for n in candidates])]
    model = KNeighborsRegressor(best).fit(np.delete(X, test, axis=0), np.delete(y, test))
    return [best, np.mean((model.predict(X[test]) - y[test]) ** 2) ** 0.5]


def nested_forward_cv(X: Any, y: Any, candidates: list, n_outer: int, n_inner: int, gap: int) -> tuple:
    total, choices = 0.0, []
    for past, future in TimeSeriesSplit(n_outer, gap=gap).split(X):
        search = GridSearchCV(
            KNeighborsRegressor(),
            {"n_neighbors": candidates},
            scoring="neg_root_mean_squared_error",
            cv=TimeSeriesSplit(n_inner, gap=gap),
        ).fit(X[past], y[past])
        total -= search.score(X[future], y[future])
        choices.append(search.best_params_["n_neighbors"])
    return total / n_outer, np.array(choices)


def nested_group_cv(X: Any, y: Any, groups: Any, candidates: list, n_outer: int, n_inner: int) -> tuple:
    scores, choices = [], []
    for a, b in GroupKFold(n_outer).split(X, y, groups):
        _, best = min((cv_rmse(X[a], y[a], GroupKFold(n_inner), n, groups[a]), n) for n in candidates)
        scores.append(holdout_rmse(X, y, a, b, best))
        choices.append(best)
    return sum(scores) / n_outer, choices
