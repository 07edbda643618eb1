"""Ranks what is said, written and seen in a video as evidence for a question."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from more_itertools import partition, unique_everseen

from grab_gateway.answers.focus import Focus
from grab_gateway.answers.question import Question
from grab_shared.spelling import index_terms, tokenize
from grab_shared.vocabulary import Layer, Passage, Span

EACH_LAYER = 4
MOST_LINES = 30  # in one piece
TOGETHER_SECONDS = 0.6
REPLY_SECONDS = 3  # the sentence that follows a match this soon may hold the answer
FULL_WORDS = 8  # a shorter piece is less likely to hold one
WORDS_WORTH = 1.6  # of all the question's words, where being in the right place is worth 1
ELSEWHERE = 0.1  # what is left of that, away from a time that the question names
LOGO_WORTH = 0.2
LEAST_SHARE = 0.05  # of the best score
EACH_FURTHER_FRAME = 0.7

_DASH = r"[-~\u2010-\u2015]"
_SIGNED = re.compile(rf"(?:^|\s){_DASH}+ ?[^\W\d_][^\d\n]{{1,40}}(?:\W+\d{{4}}\W*)?$")
_IN_QUOTES = re.compile(r"""["“”„«»「『]|^['\u2018]""")
_REPORTED = re.compile(r"\b(?:wrote|once said|words of|quot\w+|according to|put it)\b", re.IGNORECASE)


class Piece(NamedTuple):
    layer: Layer
    span: Span
    time: float
    lines: tuple[str, ...] = ()
    permanent: bool = False  # as a logo or a watermark is

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def spoken(passages: Sequence[Passage]) -> list[Piece]:
    return [_piece(Layer.SPEECH, [passage]) for passage in passages]


def written(lines: Sequence[Passage], permanent: Collection[str]) -> list[Piece]:
    """Lines that are on screen together are one piece. A logo is never part of a caption. They come in order."""
    passing, lasting = partition(lambda line: line.text in permanent, lines)
    return [
        *(_piece(Layer.TEXT, block) for block in _blocks(passing)),
        *(_piece(Layer.TEXT, block)._replace(permanent=True) for block in _blocks(lasting)),
    ]


def _blocks(lines: Iterator[Passage]) -> list[list[Passage]]:
    blocks: list[list[Passage]] = []
    showing: list[list[Passage]] = []
    for line in lines:
        showing = [each for each in showing if each[0].end + 1 > line.start and len(each) < MOST_LINES]
        # Each is compared with a block's first line, or captions that overlap in turn would all be one.
        block = max(showing, key=lambda block: _togetherness(block[0], line), default=None)
        if block and _togetherness(block[0], line) >= 0.5:
            block.append(line)
        else:
            blocks.append([line])
            showing.append(blocks[-1])
    return blocks


def _togetherness(first: Passage, line: Passage) -> float:
    """The share of their time that they have in common. Lines that come in turn and leave together need less."""
    shared = (min(first.end, line.end) - line.start) / max(max(first.end, line.end) - first.start, 1e-6)
    is_signature = line.start > first.start and line.end < first.end + 5 and _SIGNED.match(line.text)
    return max(shared, 0) + 0.35 * (abs(first.end - line.end) <= TOGETHER_SECONDS) + 0.5 * bool(is_signature)


def _piece(layer: Layer, passages: list[Passage]) -> Piece:
    starts, ends = [each.start for each in passages], [each.end for each in passages]
    time = (max(starts) + min(end for end in ends if end >= max(starts))) / 2
    return Piece(layer, Span(min(starts), max(ends)), time, tuple(each.text for each in passages))


def rank(question: Question, focus: Focus, words: Sequence[Piece], frames: Sequence[Piece]) -> list[Piece]:
    """Best first, with a few of each layer. Speech comes in order of time, and the frames best first."""
    scored = [(question.weights[Layer.VISUAL] * EACH_FURTHER_FRAME**place, frame) for place, frame in enumerate(frames)]
    passing = [piece for piece in words if not piece.permanent]
    nearest = {
        layer: min((piece.span.gap_to(focus.span) for piece in passing if piece.layer == layer), default=0)
        for layer in Layer
    }
    for piece, match in zip(words, _matches(question, words), strict=True):
        near = focus.nearness(piece.span, nearest[piece.layer])
        match = max(match, _like_a_quotation(piece) if question.wants_quotation else 0)
        score = near * _fullness(piece) + WORDS_WORTH * match * max(near, ELSEWHERE if focus.named else 1)
        scored.append((question.weights[piece.layer] * _prominence(question, piece) * score, piece))
    scored.sort(key=lambda each: -each[0])

    best, taken = [], Counter[Layer]()
    for score, piece in unique_everseen(scored, lambda each: (each[1].layer, each[1].lines or each[1].time)):
        taken[piece.layer] += 1
        if taken[piece.layer] <= EACH_LAYER and score >= LEAST_SHARE * scored[0][0]:
            best.append(piece)
    return best


def _matches(question: Question, pieces: Sequence[Piece]) -> list[float]:
    """How much of the question's wording each has, from 0 to 1. A word that is all over the video tells less."""
    if not question.words:
        return [0] * len(pieces)
    terms = (index_terms(tokenize(piece.text)) for piece in pieces)
    held = [[word for word in question.words if word & each] for each in terms]
    worth = {word: 1 / (1 + math.log(count) / 2) for word, count in Counter(w for each in held for w in each).items()}
    own = [math.sqrt(sum(worth[word] for word in each) / len(question.words)) for each in held]
    matches = own.copy()
    for at in range(1, len(pieces)):
        before, piece = pieces[at - 1 : at + 1]
        if before.layer == piece.layer == Layer.SPEECH and piece.span.gap_to(before.span) <= REPLY_SECONDS:
            matches[at] = max(own[at], 0.85 * own[at - 1])
    return matches


def _like_a_quotation(piece: Piece) -> float:
    if piece.layer == Layer.SPEECH:
        return 0.6 * bool(_REPORTED.search(piece.text))
    if len(tokenize(piece.text)) < 4:
        return 0
    # OCR often drops the dash before a name, and the quote marks too. A name and a job title are no sentence.
    is_sentence = any(len(words := line.split()) > 2 and words[-1].islower() for line in piece.lines)
    is_named = any(len(words := line.split()) <= 4 and words[-1][0].isupper() for line in piece.lines[1:])
    is_signed = any(_SIGNED.search(line) for line in piece.lines)
    signs = 0.5 * bool(_IN_QUOTES.search(piece.text)) + 0.4 * is_signed + 0.3 * is_named + 0.2 * is_sentence
    return min(signs, 1)


def _fullness(piece: Piece) -> float:
    return 0.6 + 0.4 * min(len(tokenize(piece.text)) / FULL_WORDS, 1)


def _prominence(question: Question, piece: Piece) -> float:
    """A logo is beside every moment, so it is evidence only for a question about it."""
    if not piece.permanent or (question.wants_quotation and _like_a_quotation(piece) > 0.6):
        return 1
    return 2 if question.wants_logo else LOGO_WORTH
