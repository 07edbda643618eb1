"""Tells a misreading from a change of words."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein

CHARACTERS_PER_SLIP = 6
SHORTEST_MISREAD_WORD = 4
_LOOKALIKES = str.maketrans("01l\N{LATIN SMALL LETTER DOTLESS I}", "oiii")
_CLOCK = re.compile(r"\d+(?:[:;]\d\d)+(?:[.,]\d+)?")


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))


def letters(text: str) -> str:
    return "".join(words(text)).translate(_LOOKALIKES)


def numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def same_words(one: str, other: str) -> bool:
    """But for slips: a letter of a longer word, here and there. A digit or a Chinese character is no slip."""
    first, second = letters(one), letters(other)
    if first == second:
        return True
    slips = min(len(first), len(second)) // CHARACTERS_PER_SLIP
    if Levenshtein.distance(first, second, score_cutoff=slips) > slips:
        return False
    edits = Levenshtein.editops(first, second)
    return _are_slips(one, [edit.src_pos for edit in edits if edit.tag != "insert"]) and _are_slips(
        other, [edit.dest_pos for edit in edits if edit.tag != "delete"]
    )


def _are_slips(text: str, positions: list[int]) -> bool:
    characters = [(index, word, character) for index, word in enumerate(words(text)) for character in word]
    wrong = [characters[position] for position in positions]
    return len({index for index, _, _ in wrong}) == len(wrong) and all(
        len(word) >= SHORTEST_MISREAD_WORD and character.isalpha() and character.isascii()
        for _, word, character in wrong
    )


def resembles(one: str, other: str) -> bool:
    return Levenshtein.normalized_similarity(letters(one), letters(other)) >= 0.6


def is_part(part: str, whole: str) -> bool:
    """A number is not part of a longer one."""
    return set(numbers(part)) <= set(numbers(whole)) and bool(letters(part)) and letters(part) in letters(whole)


def same_but_for_clock(one: str, other: str) -> bool:
    return bool(_CLOCK.search(one) and _CLOCK.search(other)) and same_words(
        _CLOCK.sub(" ", one), _CLOCK.sub(" ", other)
    )


def same_but_for_numbers(one: str, other: str) -> bool:
    return same_words(re.sub(r"\d", " ", one), re.sub(r"\d", " ", other))
