"""Which evidence comes first, in a video of five minutes whose moment is from 100 s to 110 s."""

import pytest

from grab_gateway.answers.evidence import Piece, rank, spoken, written
from grab_gateway.answers.focus import focus_of
from grab_gateway.answers.question import Question
from grab_shared.vocabulary import Layer, Passage, Span

LINES = ["Vicdanımız yanılmaz bir yargıçtır,", "biz onu öldürmedikçe", "Balzac"]  # noqa: RUF001
QUOTATION = [Passage(3, 8, line) for line in LINES]
CAPTIONS = [
    Passage(0, 300, "HARBOUR TV"),
    Passage(0, 3, "Harbour Films presents a film by a writer and director"),
    Passage(9, 14, "Jane Smith"),
    Passage(9, 14, "Senior Political Correspondent"),
    Passage(101, 109, "A walk in the park on a cold winter morning"),
    Passage(200, 205, "Tickets: 12 euros"),
    Passage(250, 255, "東京駅は午前九時に開きます"),
    Passage(294, 300, '"All is well that ends well" - Shakespeare'),
]
SPEECH = [
    Passage(0, 4, "At the start of this video a writer is quoted, so read it closely."),
    Passage(102, 106, "It is cold out here today, and I would like to sit down."),
    Passage(111, 114, "That is better."),
    Passage(150, 152, "And what do you call your parrot?"),
    Passage(153, 154, "Captain Flint."),
]


def ranked(text, lines=QUOTATION + CAPTIONS, speech=SPEECH):
    words = spoken(speech) + written(sorted(lines, key=lambda line: line.start), {"HARBOUR TV"})
    frames = [Piece(Layer.VISUAL, Span(105, 105.04), 105)]
    return [each.text for each in rank(Question.read(text), focus_of(text, Span(100, 110), 300), words, frames)]


@pytest.mark.parametrize(
    "question",
    [
        "Which writer is quoted at the start of this video?",
        "Whose words appear on screen at the beginning?",
        "Who is the author of the opening quotation?",
        "Who said the sentence that is shown at the start of the video?",
        "What quote does the video open with?",
        "Who wrote the epigraph?",
        "Which philosopher is cited in the intro?",
        "What is written at 0:05?",
    ],
)
def test_the_quotation_comes_first_whole_and_without_the_logo(question):
    assert ranked(question)[0] == " ".join(LINES)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Who is quoted at the end?", "Shakespeare"),
        ("What does he say?", "cold out here"),
        ("What does he say afterwards?", "That is better"),
        ("What is the caption?", "A walk in the park"),
        ("How much is a ticket?", "12 euros"),
        ("東京駅はいつ開きますか", "午前九時"),
        ("Whose logo is that?", "HARBOUR TV"),
    ],
)
def test_other_questions(question, words):
    assert words in ranked(question)[0]


def test_the_reply_comes_with_the_sentence_that_has_the_words():
    assert "Captain Flint." in ranked("What is the parrot called?")[:3]


@pytest.mark.parametrize(
    "spans", [[(0, 6), (2, 6), (4.5, 6)], [(0, 6), (0.4, 6.4), (0, 5.5)], [(0, 4), (0, 4), (4.2, 6)]]
)
def test_lines_that_come_in_turn_are_one_piece(spans):
    texts = ["Our conscience is a judge", "until we kill it.", "- Balzac"]
    (piece,) = written(sorted(Passage(*span, text) for span, text in zip(spans, texts, strict=True)), ())
    assert sorted(piece.lines) == sorted(texts)
    assert piece.span.start < piece.time < piece.span.end


def test_a_quotation_that_never_leaves_is_not_taken_for_a_watermark():
    text, lines = "Who is quoted?", [Passage(0, 300, '"Know thyself, and be wise."'), Passage(0, 300, "- Socrates")]
    words = spoken(SPEECH) + written(lines, {line.text for line in lines})
    assert "Socrates" in rank(Question.read(text), focus_of(text, Span(100, 110), 300), words, [])[0].text


def test_captions_that_follow_each_other_stay_apart():
    assert len(written([Passage(at, at + 4.2, f"Caption {at}") for at in range(0, 40, 4)], ())) == 10


def test_a_quotation_that_is_only_spoken_is_found():
    speech = [Passage(0, 2, "Good evening to you all."), Passage(3, 8, "As Balzac once wrote, conscience is a judge.")]
    assert "Balzac" in ranked("Who is quoted at the start?", CAPTIONS[:1], speech)[0]


def test_the_first_thing_said_may_be_far_from_the_start():
    assert "cold out here" in ranked("What is the first thing said in the video?", speech=SPEECH[1:])[0]
