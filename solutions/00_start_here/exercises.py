from numpy.random import Generator

from autograder.building import Case, Exercise, Mistake


def three_houses(rng: Generator) -> Case:
    actual = 10.0 * rng.integers(15, 35, 3)
    return Case({"actual": actual, "predicted": actual + 10 * rng.permutation([-1, 2, int(rng.integers(3, 7))])})


def many_houses(rng: Generator) -> Case:
    actual = rng.normal(200, 40, rng.integers(8, 15))
    return Case({"actual": actual, "predicted": actual + rng.normal(0, 20, len(actual))})


EXERCISES = [
    Exercise(
        "mean_absolute_error",
        points=1,
        cases=[three_houses, many_houses],
        mistakes=[
            Mistake("signs_kept", ("np.abs(misses)", "misses")),
            Mistake("squared", ("np.abs(misses)", "misses**2")),
        ],
    ),
]
