"""Reads a picture that a user searches with."""

from io import BytesIO

from PIL import Image, ImageOps

from grab_shared.errors import InvalidRequestError
from grab_shared.media.container import MAX_PIXELS
from grab_shared.models import Model, squash
from grab_shared.vectors import Pictures

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF", "BMP")
TOO_LARGE = "The picture is larger than the limit of 8192×8192 pixels."


def read_picture(data: bytes, model: Model) -> Pictures:
    """As a viewer shows it, upright and on white, squashed for the model."""
    try:
        opened = Image.open(BytesIO(data), formats=FORMATS)
        if opened.width * opened.height > MAX_PIXELS:
            raise InvalidRequestError(TOO_LARGE)
        opened.draft(None, (2 * model.picture_size,) * 2)  # a JPEG decodes faster at a smaller size
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith("I;16"):  # converting would clip these levels, and not scale them
            picture = picture.convert("I").point(lambda level: level / 257)
        picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise InvalidRequestError(TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError):
        raise InvalidRequestError(f"The picture is damaged, or is not one of {', '.join(FORMATS)}.") from None
    return squash(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"), model)
