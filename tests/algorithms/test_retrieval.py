import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grab_search.context import score_in_context, score_in_story
from grab_search.index import Candidates, KeyframeIndex
from grab_search.steps import MAX_STEPS, split_steps
from grab_shared.vectors import normalise
from tests.footage import timeline, unit_vectors

QUERY = unit_vectors(0)


def test_a_match_that_lasts_beats_a_lucky_frame():
    # The lucky frame is at 30°. The other two, seconds apart, lie 35° to either side and average to the query.
    candidates = Candidates(np.array([1, 2, 2]), np.array([5.0, 5.0, 8.0]), unit_vectors(30, 35, -35))
    lasting = (np.cos(np.radians(35)) + 1) / 2
    assert score_in_context(QUERY[0], candidates) == pytest.approx([np.cos(np.radians(30)), lasting, lasting])


def test_a_keyframe_with_the_other_steps_nearby_beats_a_better_one_alone():
    candidates = Candidates(np.array([1, 2, 2]), np.array([5.0, 5.0, 30.0]), unit_vectors(0, 20, 70))
    alone, *together = score_in_story(unit_vectors(0, 90), candidates)
    assert (alone, together) == (pytest.approx(2 / 3), pytest.approx([np.cos(np.radians(20))] * 2))


@given(st.integers(0, 2**32), st.sets(st.integers(0, 7)), st.sets(st.integers(0, 7)), st.integers(1, 40))
@pytest.mark.parametrize("with_copy", [False, True])
def test_the_index_equals_a_plain_search_after_removals_and_with_a_filter(with_copy, seed, removed, allowed, count):
    random = np.random.default_rng(seed)
    videos = {run: timeline(normalise(random.normal(size=(random.integers(1, 9), 16)))) for run in range(8)}
    query = normalise(random.normal(size=16))
    index = KeyframeIndex(16)
    index.copy = faiss.IndexFlatIP(16) if with_copy else None  # in the place that a GPU's index takes
    index.add({run: videos[run] for run in range(4)})
    index.search(query[None], count, range(8))
    index.remove(removed)
    index.add({run: videos[run] for run in range(4, 8) if run not in removed})
    allowed = allowed or set(range(8))
    found = index.search(query[None], count, allowed)
    scored = [
        (vector @ query, run, time)
        for run in allowed - removed
        for time, vector in zip(videos[run].times, videos[run].vectors, strict=True)
    ]
    best = sorted(scored, reverse=True)[:count]
    assert list(zip(found.run_ids, found.times, strict=True)) == [(run, time) for _, run, time in best]
    assert found.vectors @ query == pytest.approx([score for score, _, _ in best], abs=1e-5)


@pytest.mark.parametrize(
    ("query", "steps"),
    [
        ("a dog and a cat", ["a dog and a cat"]),
        ("Mr. Smith meets Dr. J. Doe at 3.5 km", ["Mr. Smith meets Dr. J. Doe at 3.5 km"]),
        ("A cup, then a cat. End on a rocket!", ["A cup", "then a cat.", "End on a rocket!"]),
        ("a cup and then a cat", ["a cup", "and then a cat"]),
        ("a man sits down and then stands up", ["a man sits down and then stands up"]),
        ("a man sits down, then stands up", ["a man sits down, then stands up"]),
        ("he sits, then eats, then leaves", ["he sits", "then eats", "then leaves"]),
        ("Begin with rain, then snow, end with sun", ["Begin with rain", "then snow", "end with sun"]),
        ("A cup. And then a cat.", ["A cup.", "And then a cat."]),
        ("a car followed by a truck on Fifth Ave. at night", ["a car followed by a truck on Fifth Ave. at night"]),
        ("a beach, then waves crashing on rocks", ["a beach", "then waves crashing on rocks"]),
        ("The score is 2. Then a goal.", ["The score is 2.", "Then a goal."]),
        ('He says "hi." A dog runs.', ['He says "hi."', "A dog runs."]),
        ("a cat. a dog", ["a cat.", "a dog"]),
        ("A cat on\r\na mat\r\n\r\nA dog", ["A cat on a mat", "A dog"]),
        ("1. A cat\n2. A dog", ["A cat", "A dog"]),
        ("a cat; 42; a dog", ["a cat 42", "a dog"]),
        ("1984; a cat; a dog", ["1984 a cat", "a dog"]),
        ("一只猫。一枚火箭。", ["一只猫。", "一枚火箭。"]),
    ],
)
def test_steps(query, steps):
    assert split_steps(query) == steps


@given(st.text("ab .,;!\n", min_size=1, max_size=300))
def test_splitting_loses_no_letter(query):
    steps = split_steps(query)
    assert 1 <= len(steps) <= MAX_STEPS
    assert list(filter(str.isalpha, "".join(steps))) == list(filter(str.isalpha, query))
