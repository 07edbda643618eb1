"""Matching words, without a database."""

import unicodedata
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from grab_search.fusion import Ranked, fuse
from grab_search.wording import Wording, quoted_phrases
from grab_shared.fulltext import Excerpt, excerpt_rows
from grab_shared.spelling import index_terms, tokenize
from grab_shared.vocabulary import Layer, Lengths, Passage, Span, Word


def matches(query, *passages, layer=Layer.TEXT):
    passages = [Passage(1, 3, each) if isinstance(each, str) else each for each in passages]
    return sorted(Wording(query).matches(Excerpt(1, 100, layer, passages)), key=lambda match: -match.force)


def spoken(text, start):
    """A word every half second."""
    offsets = [token.start for token in tokenize(text)]
    words = tuple(Word(offset, start + at / 2, start + at / 2 + 0.4) for at, offset in enumerate(offsets))
    return Passage(start, words[-1].end, text, words)


@given(st.text(max_size=60))
def test_any_text_is_found_verbatim_in_itself_and_its_terms_are_safe_in_a_query(text):
    assume(tokenize(text))
    assert matches(text, text)[0].verbatim
    for term in index_terms(tokenize(text)):
        assert all(char.isdigit() or char.islower() if char.isascii() else not char.isspace() for char in term)


@given(st.text(st.characters(categories=["Ll", "Lu"], max_codepoint=0x52F) | st.just(" "), max_size=40))
def test_case_and_the_way_accents_are_encoded_change_no_token(text):
    spellings = [
        [token.spelling for token in tokenize(each)]
        for each in (text, text.upper(), unicodedata.normalize("NFD", text))
    ]
    assert spellings[0] == spellings[1] == spellings[2]


@pytest.mark.parametrize(
    ("query", "text", "matched"),
    [
        ("sao paulo", "Live from SÃO PAULO.", "SÃO PAULO"),
        ("yargictir", "bir yargıçtır", "yargıçtır"),  # noqa: RUF001
        ("strasse", "Hauptbahnhof Straße", "Straße"),
        ("Obama", "Barack 0barna", "0barna"),
        ("hello", "he11o there", "he11o"),
        ("Balzac", "Honoré de Balzao", "Balzao"),
        ("cream cheese", "8oz creamcheese", "creamcheese"),
        ("sunscreen", "sun screen", "sun screen"),
        ("350 F", "bake at 350°F", "350°F"),
        ("dont stop", "Don't stop", "Don't stop"),
        ("东京", "今天东京下雨", "东京"),
        ("서울", "오늘 서울에서", "서울"),
        ("ฝนตก", "วันนี้ฝนตกหนัก", "ฝนตก"),
        ("ニュース", "ﾆｭｰｽです", "ﾆｭｰｽ"),
        ("مرحبا", "مَرْحَبًا بكم", "مَرْحَبًا"),
    ],
)
def test_spellings_that_count_as_the_same(query, text, matched):
    best = matches(query, text)[0]
    assert (best.verbatim, best.matched, best.text) == (True, [matched], text)


@pytest.mark.parametrize(
    ("query", "text"),
    [("cat", "education"), ("2019", "2018"), ("horse", "house"), ("red car", "car red"), ("red car", "red sports car")],
)
def test_what_is_not_verbatim(query, text):
    assert not any(match.verbatim for match in matches(query, text, layer=Layer.SPEECH))


def test_a_phrase_has_the_times_of_its_own_words_across_sentences():
    passages = spoken("The car is the best. The red", 10), spoken("car stops at the bridge today.", 13.5)
    best = matches("the red car stops at the bridge", *passages, layer=Layer.SPEECH)[0]
    assert (best.verbatim, best.span, best.matched) == (True, (12.5, 15.9), ["The red", "car stops at the bridge"])


def test_words_that_are_far_apart_are_not_one_match():
    assert matches("french loaf", Passage(0, 2, "french"), Passage(20, 22, "loaf"))[0].sureness < 0.5


def test_a_phrase_in_quotes_may_have_a_pause():
    excerpt = Excerpt(1, 100, Layer.SPEECH, [spoken("We will", 1), spoken("rebuild.", 6)])
    assert any(match.verbatim for match in Wording("we will rebuild", quoted=True).matches(excerpt))


def test_a_logo_does_not_lengthen_a_caption():
    assert matches("harbour news storm warning", Passage(0, 90, "Harbour News"), Passage(20, 25, "Storm warning"))[
        0
    ].span == (20, 25)


@pytest.mark.parametrize(
    ("query", "phrases", "more"),
    [
        ('"yes we can"', ["yes we can"], False),
        ("a crowd “yes we can” and „ja“", ["yes we can", "ja"], True),
        ('他说"你好"「再见」', ["你好", "再见"], True),
        ('a 5" nail and a 7" screw', [], True),
        ('"" "?" one " quote', [], True),
    ],
)
def test_quotes(query, phrases, more):
    assert quoted_phrases(query) == (phrases, more)


@given(st.floats(0, 500), st.floats(0, 19))
def test_words_within_twenty_seconds_share_an_excerpt(start, apart):
    passages = [Passage(start, start + 0.5, "first"), Passage(start + apart, start + apart + 0.5, "second")]
    assert any(row["passages"] == passages for row in excerpt_rows(1, passages))


def test_a_slide_that_stays_up_is_indexed_once():
    assert len(list(excerpt_rows(1, [Passage(0, 86_400, "Back soon")]))) == 1


def fused(query, *passages, confidence=0.1, lengths=Lengths()):  # noqa: B008
    seen = [
        Ranked(2, Span(0, 9), 4, 0.14, 0.9),
        Ranked(1, Span(0, 30), 5, 0.12, confidence),
        Ranked(3, Span(0, 9), 4, 0.05, 0),
    ]
    places = [[match] for match in matches(query, *passages, layer=Layer.SPEECH)]
    return sorted(fuse(seen, places, [], lengths, is_story=False), key=lambda each: -each.score)


def test_words_set_the_ends_unless_they_are_few_and_the_thing_is_seen():
    assert fused("storm warning", Passage(10, 12, "a storm warning"), confidence=0.9)[0].span == (10, 12)
    assert fused("a cat", Passage(10, 12, "a cat"))[0].span == (10, 12)
    assert fused("a cat", Passage(10, 12, "a cat"), confidence=0.9)[0].span == (0, 30)


def test_a_name_lifts_the_moment_that_a_description_finds():
    best = fused("Okonkwo waves to the crowd", Passage(10, 12, "here is Okonkwo"))[0]
    assert (best.run_id, best.span, best.words[0].matched) == (1, (0, 30), ["Okonkwo"])


@given(st.lists(st.floats(0, 95), min_size=1, max_size=8), st.floats(0, 20), st.floats(0.1, 20))
def test_fused_moments_keep_to_their_lengths_and_never_overlap(starts, least, extra):
    lengths = Lengths(least, least + extra)
    moments = fused("storm warning", *(Passage(at, at + 4, "storm warning") for at in sorted(starts)), lengths=lengths)
    spans = sorted(each.span for each in moments if each.run_id == 1)
    assert all(a.end <= b.start for a, b in pairwise(spans))
    for each in moments:
        assert each.seen or lengths.least - 1e-6 <= each.span.seconds <= lengths.most + 1e-6
        assert 0 <= each.span.start < each.span.end <= 100
