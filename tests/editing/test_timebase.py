from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentimelineio import opentime

from grab_shared.timebase import NTSC, Timebase, countable_rate
from grab_shared.vocabulary import Span

COUNTS = [(Fraction(25), False), (24 * NTSC, False), (30 * NTSC, False), (30 * NTSC, True), (60 * NTSC, True)]


@given(st.sampled_from(COUNTS), st.integers(0, 2_000_000) | st.sampled_from([1799, 1800, 3596, 3600, 17981, 17982]))
def test_timecode_agrees_with_opentimelineio_both_ways(count, frame):
    rate, drop_frame = count
    label = opentime.to_timecode(opentime.RationalTime(frame, float(rate)), float(rate), drop_frame)
    assert Timebase(rate, drop_frame).timecode(frame) == label
    assert Timebase.starting_at(rate, label) == Timebase(rate, drop_frame, frame)


def test_a_recording_runs_through_midnight():
    base = Timebase.starting_at(30 * NTSC, "23:59:59;00")
    assert (base.timecode(31), base.frame_at("00:00:00;01")) == ("00:00:00;01", 31)


@given(st.sampled_from(COUNTS), st.integers(0, 100_000), st.integers(1, 500), st.sampled_from([3, 6]))
def test_rounded_times_mean_the_same_frames(count, first, length, digits):
    base = Timebase(count[0])
    span = Span(round(base.seconds(first), digits), round(base.seconds(first + length), digits))
    assert base.frames(span) == range(first, first + length)


@pytest.mark.parametrize(
    ("stated", "counted"),
    [
        ("2997/100", 30 * NTSC),
        ("23.98", 24 * NTSC),
        ("15", 15),
        ("25/2", 25),
        ("179/6", 30),
        ("1/10", 30),
        ("1000", 30),
    ],
)
def test_the_rate_that_frames_are_counted_at(stated, counted):
    assert countable_rate(Fraction(stated)) == counted
