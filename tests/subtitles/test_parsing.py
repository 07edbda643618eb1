import time
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grab_shared.errors import GrabError
from grab_shared.subtitles import MAX_SUBTITLES_SIZE, parse_subtitles, to_webvtt
from grab_shared.vocabulary import Passage

SRT = """1
00:00:01,000 --> 00:00:02,500
Le café est
déjà fermé.

2
00:00:03,000 --> 00:00:04,000
42

3
00:01:05,250 --> 00:01:06,000
a < b & c > d
1984
"""
CLEAN = [Passage(1, 2.5, "Le café est déjà fermé."), Passage(3, 4, "42"), Passage(65.25, 66, "a < b & c > d 1984")]
UNNUMBERED = SRT[2:].replace("\n\n2\n", "\n\n").replace("\n\n3\n", "\n\n")
VTT = """WEBVTT - a title
Kind: captions

STYLE
::cue { color: red }

REGION
id:top

opening
00:01.000 --> 00:02.500 line:0 position:20%
<v.loud Anne Roy>Le <c.yellow>caf&eacute;</c> <00:01.500>est</v>
<lang fr>déjà</lang>&nbsp;ferm&#233;.

NOTE checked at 00:02.000 and 00:03.000
by Anne

second cue
00:03.000 --> 00:04.000
<ruby>42<rt>forty-two</rt></ruby>

01:05.250 --> 01:06.000
a &lt; b &amp; c &gt; d<br>1984

NOTE the end
"""
ASS = r"""[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.50,Default,Anne,0,0,0,,{\i1}Le café{a remark} est\Ndéjà\hfermé.
Comment: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,Not shown
Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,{\p1}m 0 0 l 100 0 100 100
Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,42
Dialogue: 0,0:01:05.25,0:01:06.00,Default,,0,0,0,,a < b & c > d\n1984
"""
SAVED = {
    "clean": SRT,
    "WebVTT": VTT,
    "ASS": ASS,
    "CRLF": SRT.replace("\n", "\r\n"),
    "CR": SRT.replace("\n", "\r"),
    "converted twice": SRT.replace("\n", "\r\r\n"),
    "double spaced": SRT.replace("\n", "\n\n"),
    "padded": SRT.replace("\n", " \t\n "),
    "no last newline": SRT.rstrip(),
    "cut off after a counter": SRT + "\n4\n",
    "no counters": UNNUMBERED,
    "one counter missing": SRT.replace("\n\n3\n", "\n\n"),
    "no blank lines": SRT.replace("\n\n", "\n"),
    "neither": UNNUMBERED.replace("\n\n", "\n"),
    "counters on the timing's line": SRT.replace("\n00:", " 00:"),
    "an empty cue": SRT.replace("2\n00:00:03", "9\n00:00:02,600 --> 00:00:02,900\n\n2\n00:00:03"),
    "dots": SRT.replace(",", "."),
    "colons": SRT.replace(",", ":"),
    "short times": SRT.replace("00:0", "0:").replace(",500", ",5").replace(",000", ""),
    "no hours": SRT.replace("\n00:", "\n").replace("> 00:", "> "),
    "tight arrows": SRT.replace(" --> ", "-->"),
    "a word processor's arrows": SRT.replace("-->", "\u2013>"),
    "coordinates": SRT.replace(",500", ",500  X1:40 X2:600 Y1:20 Y2:50"),
    "tags": SRT.replace("Le café", '{\\an8}<I>Le</I> <font color="#fff">café</font>'),
    "out of order, and twice": "\n\n".join(SRT.split("\n\n")[::-1] * 2),
    "joined files": f"\ufeff{SRT}\n\ufeff{SRT}",
    "controls": SRT.replace("café", "\u202bca\0f\x07é\u200e") + "\x1a\0\0\0",
    "terminal colours": SRT.replace("café", "\x1b[38;5;71mcafé\x1b[0m"),
    "NFD": unicodedata.normalize("NFD", SRT),
}


def srt(*texts):
    return "".join(
        f"{n}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts)
    )


def words(data):
    return [passage.text for passage in parse_subtitles(data)]


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(how):
    assert parse_subtitles(SAVED[how].encode()) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_or_encoded(encoding):
    assert parse_subtitles(SRT.encode(encoding)) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It\u2019s a café. He said “no” \u2013 twice."),
        ("cp1252", "Le café est déjà fermé. Où êtes-vous allé cet été ?"),
        ("cp1252", "Não há informação. Você está aí, coração?"),
        ("cp1252", "¿Dónde está el niño? Mañana será otro día."),
        ("cp1250", "Děkuji, že jste přišli. Příliš žluťoučký kůň."),
        ("cp1251", "Привет, как дела? Сегодня хорошая погода."),
        ("cp1254", "Bugün hava çok güzel değil, teşekkürler."),
        ("cp1256", "الطقس جميل اليوم، كيف حالك؟"),
        ("cp932", "こんにちは、今日はいい天気です。"),
        ("gbk", "你好。今天天气很好。"),
        ("big5", "你好。今天天氣很好。"),
        ("cp949", "안녕하세요, 오늘 날씨가 좋습니다."),
    ],
)
def test_legacy_code_pages(encoding, text):
    assert words(srt(text).encode(encoding)) == [text]


def test_one_accent_far_into_a_file_is_read():
    long = srt("Plain") * 6000 + "00:10:00,000 --> 00:10:01,000\nWe met at the café."
    assert [words(long.encode(each))[-1] for each in ("utf-8", "cp1252")] == ["We met at the café."] * 2


def test_what_only_looks_like_markup_stays():
    texts = ["<inaudible>", "x <b or y> z", "Q&notes; R&D", "{laughs}", "NOTE this", "At 00:00:01,000 or 00:00:02,000"]
    assert words(srt(*texts).encode()) == texts


def test_rolling_captions_say_each_line_once():
    rolling = (
        "WEBVTT\nKind: captions\nLanguage: en\n\n"
        "00:00:00.000 --> 00:00:02.000 align:start position:0%\n \nwe<00:00:00.500><c> choose</c>\n\n"
        "00:00:02.000 --> 00:00:02.010 align:start position:0%\nwe choose\n \n\n"
        "00:00:02.010 --> 00:00:04.000 align:start position:0%\nwe choose\nto<00:00:02.500><c> go</c>\n\n"
        "00:00:04.000 --> 00:00:04.010 align:start position:0%\nto go\n \n\n"
        "00:00:04.010 --> 00:00:06.000 align:start position:0%\nto go\nto<00:00:04.500><c> go</c>\n\n"
        "00:00:09.000 --> 00:00:10.000\nto go\n"
    )
    said = [(0, 2.01, "we choose"), (2.01, 4.01, "to go"), (4.01, 6, "to go"), (9, 10, "to go")]
    assert [passage[:3] for passage in parse_subtitles(rolling.encode())] == said


def test_odd_times_keep_their_words():
    odd = b"-00:00:01,000 --> 00:00:01,000\nEarly\n\n00:00:05,000 --> 00:00:00,000\nEndless"
    assert parse_subtitles(odd) == [Passage(0, 1, "Early"), Passage(5, 7, "Endless")]


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf\r\n", b"WEBVTT\n\nNOTE nothing is said\n"])
def test_a_file_may_say_nothing(data):
    assert parse_subtitles(data) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<html><h1>Not found</h1></html>", "not SRT"),
        (b"{1}{25}MicroDVD", "not SRT"),
        (bytes(range(256)) * 9, "not text|not SRT"),
        (bytes(4096), "not text"),
        (SRT.replace("00:00:04,000", "00:00:O4,000").encode(), "line 7"),
        (SRT.replace("00:00:03,000", "00:00:03:12").encode(), "line 7"),  # frames, at an unknown rate
        (ASS.replace("0:00:03.00", "soon").encode(), "soon"),
        (srt("word " * 3000).encode(), "10,000 characters"),
        (b"a" * (MAX_SUBTITLES_SIZE + 1), "10 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(GrabError, match=cause):
        parse_subtitles(data)


@pytest.mark.parametrize("run", ["<", "<v ", "<rt.", "<1", "{\\", "{", "&a", "1", "1 ", "1:", " ", "\n", "\r"])
def test_no_long_run_takes_quadratic_time(run):
    began, long = time.process_time(), run * 100_000
    for text in (srt(long), ASS + ASS.splitlines()[-1] + long):
        try:
            parse_subtitles(text.encode())
        except GrabError as error:
            assert "characters" in str(error)  # noqa: PT017 (some are only white space)
    assert time.process_time() - began < 5


LETTERS = st.characters(categories=["L", "N", "P", "S"], exclude_characters="\\{")
WORDS = st.text(LETTERS, min_size=1, max_size=8) | st.sampled_from(
    ["-->", "<i>", "&amp;", "NOTE", "7", "00:01.000 --> 00:02.000"]
)
TEXTS = st.lists(WORDS, min_size=1, max_size=6).map(lambda each: unicodedata.normalize("NFC", " ".join(each)))


@given(st.lists(st.tuples(st.integers(100, 10**8), st.integers(1, 10**5), TEXTS), max_size=6), st.booleans())
@example([(100, 1, "~}~} +AGEAYgBj- charset=koi8-r é"), (100, 1, "[Events]"), (100, 1, "# coding: cp1251 é")], False)
def test_what_is_written_is_read_back(cues, on_windows):
    passages, end = [], 0
    for gap, length, text in cues:
        passages.append(Passage((end + gap) / 1000, (end := end + gap + length) / 1000, text))
    written = "".join(to_webvtt(passages))
    assert written.count("-->") == len(passages)
    assert (
        parse_subtitles(written.replace("\n", "\r\n").encode("utf-16") if on_windows else written.encode()) == passages
    )


def test_a_passage_cannot_end_its_cue():
    written = to_webvtt([Passage(3600, 3600, "a\n\n00:01.000 --> 00:02.000\0 <b>&"), Passage(1, 2, " ")])
    assert "".join(written) == "WEBVTT\n\n01:00:00.000 --> 01:00:00.001\na 00:01.000 --&gt; 00:02.000 &lt;b&gt;&amp;\n"


@given(st.sampled_from([SRT, VTT, ASS]), st.integers(0, 500), st.integers(0, 30), st.binary(max_size=9))
def test_damage_gives_plain_text_or_a_cause(text, at, lost, junk):
    try:
        passages = parse_subtitles(text.encode()[:at] + junk + text.encode()[at + lost :])
    except GrabError:
        return
    assert [each[:2] for each in passages] == sorted(each[:2] for each in passages)
    assert all(0 <= each.start < each.end and each.text.encode() and not {*"\0\n"} & {*each.text} for each in passages)
