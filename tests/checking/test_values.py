"""Inputs survive the key, and a right result counts in any container."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checking.inputs import decode, encode
from autograder.checking.results import flatten, read, same

numbers = st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=6)
trees = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3) | st.integers(), inner, max_size=3),
)


def matches(result, expected):
    return same(read(json.loads(json.dumps(flatten(result))), expected), expected, 1e-6)


@given(numbers)
def test_any_container_of_the_same_numbers_matches(values):
    series = pd.Series(values, index=range(len(values), 0, -1))
    column = np.array(values)[:, None]
    for result in [tuple(values), np.array(values), series, iter(values), column, series.to_frame(), series.array]:
        assert matches(result, values)
    assert not matches(values[:-1], values)
    assert not matches([values[0] + 10, *values[1:]], values)


@given(trees)
def test_plain_data_survives_both_ways(value):
    assert same(decode(json.loads(json.dumps(encode(value)))), value, 0)
    assert matches(value, value)


@pytest.mark.parametrize("result", [0.5, np.float32(0.5), np.array(0.5), np.array([0.5]), Fraction(1, 2)])
def test_any_kind_of_number_matches(result):
    assert matches(result, 0.5)


def test_labelled_results_match_in_any_order():
    assert matches(pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2})
    assert matches({np.int64(3): 2.0, 1.0: 1}, {1: 1, 3: 2})
    assert not matches(pd.Series({"b": 1, "a": 2}), {"a": 1, "b": 2})


def test_objects_cannot_vouch_for_themselves():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert not matches(Agreeable(1), 2.0)
    assert not matches(None, float("nan"))
    assert not matches(10**400, 1.0)
    assert not matches(iter(int, 1), [0, 0])


def test_a_frame_keeps_its_index_and_types():
    columns = {"town": ["a", "b"], "n": [1, 2], "y": [0.5, np.nan], "day": pd.to_datetime(["2020-01-01", "2020-02-03"])}
    frame = pd.DataFrame(columns, index=pd.Index([7, 3], name="id"))
    pd.testing.assert_frame_equal(decode(json.loads(json.dumps(encode(frame)))), frame)
