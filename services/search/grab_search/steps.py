"""Splits a query that tells a story into its steps."""

import re

from more_itertools import divide

from grab_shared.search_contract import MAX_STEPS

_THEN = r"then|after\ that"
_NEXT = rf"(?:and\ )?(?:{_THEN}|followed\ by|finally|lastly|cut\ to|(?:end|finish)(?:s|es|ing)?\ (?:with|on))"
_SUBJECT = r"(?:an?|the|two|three|some)\ "
_TITLE = r"(?<!\b[a-z]\.) (?<!\b(?:mr|ms|dr|st|mt|vs|jr|sr|no)\.) (?<!\bmrs\.)"
_STEP_BREAK = re.compile(
    rf"""
      # After a stop that ends no title or initial, and before what can begin a sentence.
      (?: (?<=[.!?]) {_TITLE} | (?<=[.!?]["”']) ) \s+ (?= (?-i:[^a-z\d\s]) | {_SUBJECT} | {_NEXT}\b )
    | (?<=[。！？]) (?![。！？」])
    | ;\s+
    | \n (?=(?-i:[A-Z]|[-*•]\ |\d+[.)]\ ))  # the next line of a list, and not of a wrapped paragraph
    """,  # noqa: RUF001
    re.VERBOSE | re.IGNORECASE,
)
# Without a comma, only "then" before a new subject: "a car followed by a truck" is one picture.
_CLAUSE_BREAK = re.compile(
    rf",\ (?={_NEXT}\b) | (?<!\band)(?<![,.])\ (?=(?:and\ )?(?:{_THEN})\ {_SUBJECT})", re.VERBOSE | re.IGNORECASE
)
_OPENING = re.compile(r"(?:begin|start|open|first)", re.IGNORECASE)
# A pronoun or a verb. A plural followed by its own verb, as in "then waves crashing", is a new subject.
_SAME_SUBJECT = re.compile(r"(?:and )?(?:then|finally) (?:s?he|it|they|\w+(?:s(?! \w+ing)|ed|ing))\b", re.IGNORECASE)


def split_steps(query: str) -> list[str]:
    """Every word is kept. If there are too many steps, neighbours are joined."""
    lines = "\n".join(" ".join(line.split()) for line in query.splitlines() if line.strip())
    sentences = (" ".join(sentence.split()) for sentence in _STEP_BREAK.split(lines))
    pieces = [piece for sentence in sentences for piece in _clauses(sentence) if piece]
    steps = _join_wordless(_without_numbering(pieces))
    if len(steps) < 2:
        return [query]
    return [" ".join(group) for group in divide(min(len(steps), MAX_STEPS), steps)]


def _without_numbering(pieces: list[str]) -> list[str]:
    is_list = pieces[:1] == ["1."]
    return [piece for piece in pieces if not (is_list and re.fullmatch(r"\d+\.", piece))]


def _join_wordless(pieces: list[str]) -> list[str]:
    """A number or a sign describes too little to be a step, so it goes with the one before it."""
    steps: list[str] = []
    for piece in pieces:
        if steps and not all(any(map(str.isalpha, text)) for text in (steps[-1], piece)):
            steps[-1] += f" {piece}"
        else:
            steps.append(piece)
    return steps


def _clauses(sentence: str) -> list[str]:
    clauses = _CLAUSE_BREAK.split(sentence)
    # "A man sits, then stands up" is one scene, and its second half alone describes little.
    is_one_scene = len(clauses) == 2 and _SAME_SUBJECT.match(clauses[1]) and not _OPENING.match(sentence)
    return [sentence] if is_one_scene else clauses
