from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grab_ingest.screen.joining import join
from grab_ingest.screen.wording import is_part, same_words
from grab_shared.vocabulary import Passage

TEXTS = st.sampled_from(["Step 1", "Step 2", "Breaking news", "Breaklng news", "Weather", "今日新闻"])
PASSAGES = st.builds(
    lambda start, length, text: Passage(start / 10, (start + length) / 10, text),
    st.integers(0, 200),
    st.integers(1, 100),
    TEXTS,
)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Déjà vu, again", "DEJAVU AGAIN", True),
        ("Minister of Transport", "Minister of Transpcrt", True),
        ("Room 101", "Room l0I", True),
        ("The first half ends 2-0", "The first half ends 3-0", False),
        ("The answer is option A", "The answer is option B", False),
        ("Prices are set to increase", "Prices are set to decrease", False),
        ("The jury finds him guilty", "The jury finds him not guilty", False),
        ("明天北京的天气是晴天", "明天南京的天气是晴天", False),
    ],
)
def test_slips_are_forgiven_and_changes_are_not(one, other, same):
    assert same_words(one, other) == same_words(other, one) == same


def test_a_number_is_not_part_of_a_longer_one():
    assert is_part("Chapter 1", "Chapter 1: Home")
    assert not is_part("Chapter 1", "Chapter 12")


@given(st.text(), st.text())
def test_any_text_can_be_compared(one, other):
    assert same_words(one, one)
    assert same_words(one + other, one + "x" + other) in (True, False)


def test_a_line_continues_across_stretches_with_its_longest_lived_reading():
    pieces = [Passage(9, 10, "Minister of Transpcrt"), Passage(10, 17, "Minister of Transport")]
    assert join(pieces) == [Passage(9, 17, "Minister of Transport")]


@pytest.mark.parametrize(
    "passages",
    [
        [Passage(5, 10, "Step 1"), Passage(10, 15, "Step 2")],
        [Passage(1, 4.5, "Live from Gambia"), Passage(4.5, 8, "Live from Zambia")],
        [Passage(1, 4, "Replay"), Passage(6, 8, "Replay")],
    ],
)
def test_other_words_and_later_showings_stay_apart(passages):
    assert join(passages) == passages


def test_lines_that_come_and_go_together_share_their_times_and_keep_their_order():
    passages = [Passage(1.2, 5, "Know thyself"), Passage(1, 5.2, "Socrates"), Passage(1, 60, "Channel Nine")]
    assert join(passages) == [Passage(1, 5.2, "Know thyself"), Passage(1, 5.2, "Socrates"), passages[2]]


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(1, 400)), max_size=8), st.integers(1, 20))
def test_dividing_a_video_into_stretches_changes_nothing(gaps_and_lengths, stretch):
    times = [tenths / 10 for tenths in accumulate(tenths + 5 for pair in gaps_and_lengths for tenths in pair)]
    whole = [Passage(*span, text) for span in zip(times[::2], times[1::2], strict=True) for text in ("Upper", "Lower")]
    pieces = [
        Passage(max(line.start, start), min(line.end, end), line.text)
        for start, end in pairwise(range(0, 400, stretch))
        for line in whole
        if line.start < end and start < line.end
    ]
    assert join(pieces) == whole


@given(st.lists(PASSAGES, max_size=20))
def test_joining_orders_lines_and_loses_no_time(passages):
    joined = join(passages)
    assert [line.start for line in joined] == sorted(line.start for line in joined)
    assert len(joined) <= len(passages)
    for passage in passages:
        assert any(
            line.start <= passage.start and passage.end <= line.end and same_words(line.text, passage.text)
            for line in joined
        )
