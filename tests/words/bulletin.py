from PIL import Image

from tests.screen.titles import titled
from tests.voice import track, write_talk


def bulletin(path):
    """A caption from 6 s to 16 s and a sentence at 8.5 s, so that both cross from one stretch to the next."""
    blank = Image.new("RGB", (480, 270), "navy")
    pictures = [blank] * 12 + [titled(blank, "Storm warning")] * 20 + [blank] * 8
    return write_talk(path, track(20, (8.5, "The harbour bridge will close tonight.")), pictures=pictures)
