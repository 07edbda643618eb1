"""A video like the paper's example: a quotation at its start and an action later, with a logo, captions and speech."""

from PIL import Image

from tests.footage import shots
from tests.screen.titles import titled
from tests.voice import track, write_talk

QUOTATION = "Our conscience is\nan unerring judge\nuntil we kill it.\n- Balzac"
QUERY = "\u2018A cat looks at the camera. Which writer is quoted at the start of this video\u2018?"
CAT = (8, 12)


def write_film(path):
    _, coffee, cat, rocket = (picture.resize((640, 360)) for picture in shots(1, 1, 1, 1))
    scenes = [
        titled(Image.new("RGB", (640, 360), "navy"), QUOTATION, at=(0.5, 0.55)),
        titled(coffee, "Espresso costs 3 euros"),
        titled(cat, "Chelsea, aged four"),
        titled(rocket, "Filmed in Florida"),
    ]
    pictures = [titled(scene, "HARBOUR TV", at=(0.85, 0.08), size=22) for scene in scenes for _ in range(8)]
    sound = track(16, (0.5, "Welcome to our weekly programme."), (12.5, "The launch is on Tuesday morning."))
    return write_talk(path, sound, pictures=pictures)
