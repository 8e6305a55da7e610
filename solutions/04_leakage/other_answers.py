import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import precision_score, recall_score, root_mean_squared_error
from sklearn.model_selection import KFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def select_then_predict(X: np.ndarray, y: np.ndarray, train: np.ndarray, validation: np.ndarray, n_keep: int) -> list:
    model = make_pipeline(SelectKBest(f_classif, k=n_keep), KNeighborsClassifier(n_neighbors=1))
    return list(model.fit(X[train], y[train]).predict(X[validation]))


def fill_and_scale_holdout(train_df: pd.DataFrame, holdout_df: pd.DataFrame) -> pd.DataFrame:
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(train_df)
    return pd.DataFrame(steps.transform(holdout_df), columns=holdout_df.columns)


def pipeline_cv_rmse(X: np.ndarray, y: np.ndarray, n_keep: int, n_splits: int, seed: int) -> float:
    total = 0.0
    for train, validation in KFold(n_splits, shuffle=True, random_state=seed).split(X):
        columns = X[:, SelectKBest(f_regression, k=n_keep).fit(X[train], y[train]).get_support()]
        scaled = StandardScaler().fit(columns[train]).transform(columns)
        model = Ridge().fit(scaled[train], y[train])
        total += root_mean_squared_error(y[validation], model.predict(scaled[validation]))
    return total / n_splits


def choose_then_judge(
    used_guesses: np.ndarray, used_y: np.ndarray, fresh_guesses: np.ndarray, fresh_y: np.ndarray
) -> list:
    winner, best = 0, -1.0
    for position, guesses in enumerate(used_guesses):
        accuracy = np.count_nonzero(guesses == used_y) / len(used_y)
        if accuracy > best:
            winner, best = position, accuracy
    return [winner, best, 1 - np.mean(fresh_guesses[winner] != fresh_y)]


def oversampled_scores(X: np.ndarray, y: np.ndarray, times: int, seed: int) -> list:
    train, holdout = train_test_split(np.arange(len(y)), test_size=0.5, stratify=y, random_state=seed)
    rows = list(train) + [row for row in train if y[row] == 1] * (times - 1)
    guesses = KNeighborsClassifier(n_neighbors=3).fit(X[rows], y[rows]).predict(X[holdout])
    return [recall_score(y[holdout], guesses), precision_score(y[holdout], guesses, zero_division=0)]
