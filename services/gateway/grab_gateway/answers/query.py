"""Parts a query into the description of a moment and the question about it."""

import re

from more_itertools import last

_DOUBLE, _SINGLE = '"“”„«»', "'‘’`"  # noqa: RUF001
_MARKS, _ASKS = _DOUBLE + _SINGLE, "?？؟"  # noqa: RUF001
_WRAPPED = re.compile(rf"[{_DOUBLE}]([^{_DOUBLE}]+)[{_DOUBLE}]([.{_ASKS}]?)")
_PHRASE = re.compile(rf"(?<![A-Za-z\d])[{_DOUBLE}](?!\s)[^{_DOUBLE}]+(?<!\s)[{_DOUBLE}](?![A-Za-z])|「[^」]+」")
_STOP = re.compile(
    rf"""
      (?<!\b[A-Z]) (?<!\b(?:Mr|Ms|Dr|St|Mt|vs)) (?<!\bMrs) \.+ [{_MARKS}]? (?:\s+|(?=Wh|How))
    | [!;…] [{_MARKS}]? \s+
    | [。！{_ASKS}]+ [{_MARKS}]? \s*
    | \n\s* (?=[A-Z¿])  # a new line, and not the rest of a wrapped one
    | \s (?=(?:Question|Q):|¿)
    """,  # noqa: RUF001
    re.VERBOSE,
)
_LABEL = re.compile(r"^(?:question|q|description|query)\s*:\s*", re.IGNORECASE)
_WH = r"(?:what|which|who|whom|whose|where|when|why|how)\b"
_OPENS_QUESTION = re.compile(rf"\W*(?:(?:\w+ )?{_WH}|(?:name|tell|give|read|identify|count|list)\b)", re.IGNORECASE)
_OPENS_CLAUSE = re.compile(r"(?:at|in|on|near|around|when|while|as|before|after|during|just|right)\b", re.IGNORECASE)
_AFTER_PAUSE = re.compile(rf"(?:[,:]|\s[-–—]|(?<=[{_DOUBLE}]))\s+(?=(?:and )?{_WH})", re.IGNORECASE)  # noqa: RUF001
# With no punctuation at all. "A dog which is running" asks nothing.
_RUN_ON = re.compile(r" (?=what\b|how m(?:any|uch)\b|which (?!is|are|was|has)\w+ (?:is|are|was|does|did)\b)", re.I)


def split_query(query: str) -> tuple[str, str]:
    """The description and the question. Neither is empty: a question alone describes its own moment."""
    if wrapped := _WRAPPED.fullmatch(query):
        query = wrapped[1] + wrapped[2]
    sentences = [tidy for sentence in _sentences(query) if any(map(str.isalnum, tidy := _tidy(sentence)))]
    if not sentences:
        return query, query
    asked = [each for each in sentences if _masked(each).rstrip(_MARKS)[-1:] in tuple(_ASKS)]
    asked = asked or [last(filter(_OPENS_QUESTION.match, sentences), sentences[-1])]
    lead, rest = _lead_in(asked[0])
    if lead and not _OPENS_CLAUSE.match(lead):  # "after he sits, what is said?" needs its first half
        sentences[sentences.index(asked[0])], asked[0] = lead, rest
    question = " ".join(asked)
    return " ".join(each for each in sentences if each not in asked) or question, question


def _masked(text: str) -> str:
    """As long as the text, with nothing inside a phrase in quotes that could end a sentence."""
    return _PHRASE.sub(lambda phrase: f'"{"x" * (len(phrase[0]) - 2)}"', text)


def _sentences(text: str) -> list[str]:
    ends = [stop.end() for stop in _STOP.finditer(_masked(text))]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _tidy(sentence: str) -> str:
    """Without a label, or the quote marks at its ends that were around the whole query."""
    text = _LABEL.sub("", " ".join(sentence.split()))
    for marks in (_DOUBLE, _SINGLE):
        if len(re.findall(rf"(?<!\w)[{marks}]|[{marks}](?!\w)", text)) % 2:
            text = re.sub(rf"^[{marks}]|[{marks}](?=[.{_ASKS}]?$)", "", text, count=1)
    return text.strip()


def _lead_in(sentence: str) -> tuple[str, str]:
    """What comes before the question in its own sentence, and the rest."""
    masked = _masked(sentence)
    if _OPENS_QUESTION.match(masked):
        return "", sentence
    found = last(_AFTER_PAUSE.finditer(masked), None) or _RUN_ON.search(masked)
    is_lead = found and len(sentence[: found.start()].split()) > 1 and len(sentence[found.end() :].split()) > 2
    return (sentence[: found.start()], sentence[found.end() :]) if found and is_lead else ("", sentence)
