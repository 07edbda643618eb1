from grab_shared.sources.walk import walk
from tests.footage import numbered, write_video


def test_a_card_yields_its_videos_and_nothing_else(tmp_path):
    (card := tmp_path / "card").mkdir()
    for name in ("00001.MTS", "recording.ts"):
        write_video(card / name, numbered(1), format="mpegts")
    for name in ("._00001.MTS", "00001.CPI", "00001.MPL", "A.THM", "A.LRV", "A.XML", "app.ts", "app.d.mts"):
        (card / name).write_text("export const answer = 42;")
    (card / "still-copying.ts").touch()
    (card / "up").symlink_to(tmp_path)
    (card / "itself").symlink_to(card / "itself")
    errors = []
    assert [path.name for path in walk(tmp_path, errors.append)] == ["00001.MTS", "recording.ts", "still-copying.ts"]
    assert errors == []
