from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.times import parse_time, show_time
from autograder.problem import Problem

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-15 12:00:00.000123 UTC",
        "2027-01-15T12:00Z",
        "2027-01-15 07:00:00 -0500",
        "2027-01-15T21:00:00+09:00",
        "2027-01-15 21:00 +0900",
        "2027-01-15 21:00 UTC+9",
        "2027-01-15 21:00 JST",
        "2027-01-15 07:00 america/new_york",
        "2027/1/15 9:00 pm",
        "２０２７-01-15 21:00\r\n",
    ],
)
def test_one_moment_written_many_ways(text):
    assert parse_time(text, TOKYO) == datetime(2027, 1, 15, 12)


def test_a_date_alone_is_the_end_of_that_day():
    assert parse_time("2027-01-15", TOKYO) == datetime(2027, 1, 15, 14, 59, 59)


@pytest.mark.parametrize("text", ["01/02/2027", "2027-01-15 12:00 CST", "2027-02-30", "2027-01-15 12:00 +99", "soon"])
def test_an_ambiguous_or_impossible_time_is_refused(text):
    with pytest.raises(Problem):
        parse_time(text, TOKYO)


@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1)), st.sampled_from(["Europe/London", "Asia/Kathmandu"]))
def test_what_is_shown_reads_back(moment, zone):
    assert parse_time(show_time(moment, ZoneInfo(zone)), TOKYO) == moment.replace(microsecond=0)
