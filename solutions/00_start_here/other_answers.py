def mean_absolute_error(actual: list[float], predicted: list[float]) -> float:
    total = 0.0
    for sold_for, guess in zip(actual, predicted):
        total += max(sold_for - guess, guess - sold_for)
    return total / len(actual)
