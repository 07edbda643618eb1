"""Splits text into tokens, and says which count as the same. Indexing and searching must agree on both."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

# In these scripts a word has no space around it, or has its particles attached, so each character is a token.
_UNSPACED = r"\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_TOKEN = regex.compile(
    rf"\p{{N}}+ | (?=[\p{{L}}&&[{_UNSPACED}]])\X | [[\p{{L}}\p{{M}}\xad]--[{_UNSPACED}]]+", regex.V1 | regex.X
)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0640\xad\ufe00-\ufe0f]")
_PLAIN = str.maketrans(dict(zip("ıłøđħæœþ", [*"ilodh", "ae", "oe", "th"], strict=True)))
_LOOKALIKES = str.maketrans("01i5", "olls")
LONGEST = 40  # letters that tell one token from another
SLIP_LENGTHS = range(5, 25)  # a shorter word with a letter changed is usually another word
LOOSE = "·"  # begins an index term that is not a token's own spelling. SQLite splits terms at ASCII punctuation.


class Token(NamedTuple):
    spelling: str  # without case or accents
    start: int  # in the text
    stop: int


class Form(NamedTuple):
    """A token, or neighbours run together: spaces come and go in OCR, and in how people spell."""

    spelling: str
    tokens: range


def tokenize(text: str) -> list[Token]:
    return [Token(spelling, *found.span()) for found in _TOKEN.finditer(text) if (spelling := _fold(found[0]))]


@lru_cache(100_000)
def _fold(word: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", word).casefold()))
    return regex.sub(r"[^\p{L}\p{M}\p{N}]", "", unicodedata.normalize("NFC", bare.translate(_PLAIN)))[:LONGEST]


def forms(tokens: list[Token]) -> Iterator[Form]:
    for at, token in enumerate(tokens):
        yield Form(token.spelling, range(at, at + 1))
        if at >= 1:
            yield Form(tokens[at - 1].spelling + token.spelling, range(at - 1, at + 1))
        if at >= 2 and tokens[at - 1].spelling.isdigit():  # as in "he11o"
            yield Form("".join(each.spelling for each in tokens[at - 2 : at + 1]), range(at - 2, at + 1))


@lru_cache(100_000)
def outline(spelling: str) -> str:
    """The same for spellings that look alike on screen. A number is only ever itself."""
    return spelling if spelling.isdigit() else spelling.translate(_LOOKALIKES).replace("rn", "m").replace("vv", "w")


def may_slip(spelling: str) -> bool:
    return len(spelling) in SLIP_LENGTHS and spelling.isalpha()


def loose_terms(spelling: str, slips: bool) -> set[str]:
    """Spellings that look alike have one in common. With `slips`, so have those that differ by a letter."""
    whole = outline(spelling)
    shorter = (whole[:at] + whole[at + 1 :] for at in range(len(whole))) if slips and may_slip(spelling) else ()
    return {LOOSE + each for each in (whole, *shorter)}


def index_terms(tokens: list[Token]) -> set[str]:
    terms = {token.spelling for token in tokens}
    return terms.union(*(loose_terms(form.spelling, slips=len(form.tokens) == 1) for form in set(forms(tokens))))
