from grab_ingest.speech.sentences import sentences
from grab_ingest.speech.whisper import Said


def timed(*texts):
    return [Said(text, number / 2, (number + 1) / 2, 1) for number, text in enumerate(texts)]


def test_a_full_stop_ends_a_sentence_but_not_after_a_title():
    found = sentences(timed(" Dr.", " Lee", " came.", " 你", "好。", "再", "见"), 60)
    assert [passage.text for passage in found] == ["Dr. Lee came.", "你好。", "再见"]
    assert [word.offset for word in found[0].words] == [0, 4, 8]


def test_speech_without_full_stops_is_cut_short_and_ends_with_the_video():
    found = sentences(timed(*[" on"] * 100), 40.2)
    assert max(passage.end - passage.start for passage in found) <= 15
    assert sum(len(passage.words) for passage in found) == 81
    assert found[-1].end == 40.2


def test_a_repeat_is_dropped_only_if_there_was_no_time_to_say_it():
    words = [*timed(" Come", " on!", " Come", " on!"), Said(" Come", 2, 2, 1), Said(" on!", 2, 2.1, 1)]
    assert [passage.start for passage in sentences(words, 60)] == [0, 1]
