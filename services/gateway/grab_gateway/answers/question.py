"""What a question is after: in which layers, and with which words. The cues are English."""

import re
from dataclasses import dataclass
from typing import Self

from grab_gateway.answers.focus import without_time_cues
from grab_shared.spelling import forms, loose_terms, tokenize
from grab_shared.vocabulary import Layer

MOST_WORDS = 12
SLIPS_FROM = 7  # letters. A word alone has no others to vouch for it, and "horse" is not "house".
UNCUED = {Layer.TEXT: 1, Layer.SPEECH: 0.9, Layer.VISUAL: 0.7}
LEADING, ALSO_CUED, NOT_CUED = 1, 0.55, 0.35


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})\b".replace("_", " "), re.IGNORECASE)


_QUOTATION = _any_of(
    r"""quot(?:e[sd]?|ing|ations?) epigraph proverb aphorism maxim motto (?:the|a|which|whose)_saying cited citation
    attributed authors? writers? poets? philosophers? novelists? who_wrote whose_(?:words|lines?|sentence)"""
)
_WHO_SAID = _any_of("who_sa(?:id|ys) by_whom")  # of words on screen, that asks whom they quote
_LOGO = _any_of("logos? watermarks? channel broadcaster network")
# The first that matches leads, so the surest come first: a sign "says", and has a colour.
_CUES = (
    (Layer.VISUAL, _any_of("colou?rs?")),
    (
        Layer.TEXT,
        _any_of(
            r"""written writing printed spel(?:t|led) texts? captions? subtitles? titles? headlines? signs? banners?
            labels? plates? credits slides? posters? ticker scoreboard logos? watermarks? lower_third on.?screen
            (?:words?|sentence|lines?|phrase|name|message)(?=(?:_\w+){0,3}_(?:shown|appears?|displayed|seen))"""
        ),
    ),
    (
        Layer.SPEECH,
        _any_of(
            r"""hear[ds]? aloud spoken speaks? voice(?:over)? narrat\w+ commentator announce[rsd]? s[iu]ngs? lyrics
            shout(?:s|ed)? whisper(?:s|ed)? recite[sd]?"""
        ),
    ),
    (Layer.TEXT, _QUOTATION),
    (Layer.SPEECH, _any_of("says? said saying tells?(?!_me) told mention(?:s|ed)? asks? asked repl(?:y|ies) talks?")),
    (
        Layer.VISUAL,
        _any_of("wear(?:s|ing)? hold(?:s|ing) carr(?:ies|ying) doing happens? looks?_like animals? objects?"),
    ),
    (Layer.TEXT, _any_of("screen displayed reads? score number price date")),
    (Layer.VISUAL, _any_of("how_many seen visible background shape")),
)
# The last few are too general to be words of an answer.
_COMMON = _any_of(
    """a about all also am an and any are as at be been being but by can could did do does during for from had has have
    he her here him his how i if in into is it its many me much my near not of off on one or our out over please s she
    should so some t than that the their them then there these they this those to up us very was we were what when where
    which while who whom whose why will with would you your just right give tell identify
    appears? called clip film kind man moment names? named people person scene shown? shows things? type video woman
    words?"""
)
_ENDINGS = ("", "s", "e", "es", "ed", "ing")


@dataclass(frozen=True)
class Question:
    weights: dict[Layer, float]
    words: list[frozenset[str]]  # each as the index terms that count for it
    wants_quotation: bool
    wants_logo: bool

    @classmethod
    def read(cls, text: str) -> Self:
        cued = [layer for layer, cue in _CUES if cue.search(text)]
        weights = {
            layer: LEADING if [layer] == cued[:1] else ALSO_CUED if layer in cued else NOT_CUED for layer in Layer
        }
        # "Score" and "price" are also likely to stand beside their answers.
        plain = without_time_cues(text)
        for cue in (_QUOTATION, *(cue for _, cue in _CUES[:-2]), _COMMON):
            plain = cue.sub(",", plain)
        words = [_terms(word) for word in dict.fromkeys(_words(plain))][:MOST_WORDS]
        quotation = _QUOTATION.search(text) or (cued[:1] == [Layer.TEXT] and _WHO_SAID.search(text))
        return cls(weights if cued else UNCUED, words, bool(quotation), bool(_LOGO.search(text)))


def telling_words(text: str) -> set[str]:
    return {token.spelling for token in tokenize(_COMMON.sub(" ", text))}


def _words(text: str) -> list[str]:
    """In a script without spaces a token is one character, which tells little, so pairs stand for words."""
    tokens = tokenize(text)
    return [
        form.spelling
        for form in forms(tokens)
        if (len(form.tokens) == 1 and (len(form.spelling) > 1 or form.spelling.isdigit()))
        or (len(form.tokens) == 2 and all(len(tokens[at].spelling) == 1 for at in form.tokens))
    ]


def _terms(word: str) -> frozenset[str]:
    """With its other English endings, so that "open" finds "opening"."""
    stem = re.sub(r"(?<=[a-z]{3})(?:ing|e[ds]?|(?<!s)s)$", "", word)
    endings = _ENDINGS if len(stem) > 3 else ("", "s") if stem == word else _ENDINGS[2:]
    others = (loose_terms(stem + ending, slips=False) for ending in endings if word.isascii() and word.isalpha())
    return frozenset(loose_terms(word, slips=len(word) >= SLIPS_FROM).union(*others, [word.removesuffix("s")]))
