"""Draws text on pictures, as a broadcaster would."""

from PIL import Image, ImageDraw, ImageFont


def titled(picture, text, at=(0.5, 0.8), size=None, opacity=1.0):
    """A copy with white, outlined text, centred on `at` in shares of the width and height. `text` may have lines."""
    size = size or picture.height // 12
    drawn = picture.copy()
    ImageDraw.Draw(drawn).text(
        (at[0] * picture.width, at[1] * picture.height),
        text,
        "white",
        ImageFont.load_default(size),
        anchor="mm",
        align="center",
        spacing=size // 3,
        stroke_width=max(size // 14, 1),
        stroke_fill="black",
    )
    return drawn if opacity == 1 else Image.blend(picture, drawn, opacity)
