"""Turns an uploaded picture into a plain JPEG: upright, of a modest size, and with none of its metadata."""

import io
import struct
import threading

from django.conf import settings
from django.utils.translation import gettext as _
from PIL import ExifTags, Image

FORMATS = ("JPEG", "PNG", "WEBP")
MOST_MEGAPIXELS = 52  # a phone's "50 MP" is a little over 50
LONGEST_SIDE = 1600
QUALITY = 82
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

_decoders = threading.Semaphore(2)  # a large PNG takes hundreds of megabytes while it is decoded


class Unusable(Exception):
    """Its message is shown to the customer."""


class TooLarge(Unusable):
    pass


def as_plain_jpeg(data: bytes) -> bytes:
    """The limits are checked on the file's size and header, before anything is decoded."""
    if len(data) > settings.PHOTO_MEGABYTES * 2**20:
        raise TooLarge(_("That photo is too large. The limit is %(limit)s MB.") % {"limit": settings.PHOTO_MEGABYTES})
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > MOST_MEGAPIXELS * 10**6:
            raise Image.DecompressionBombError
        with _decoders:
            return _encode(image)
    except Image.DecompressionBombError:
        wording = _("That photo has too many pixels. The limit is %(limit)s megapixels.")
        raise TooLarge(wording % {"limit": MOST_MEGAPIXELS}) from None
    except Image.UnidentifiedImageError:
        raise Unusable(_("That file is not a JPEG, PNG or WebP picture.")) from None
    except (OSError, SyntaxError, ValueError):  # Pillow's ways of saying that a file is broken
        raise Unusable(_("That picture is damaged or incomplete. Please send it again.")) from None


def _encode(image: Image.Image) -> bytes:
    if image.mode == "I;16":
        image = image.point(lambda level: level / 256).convert("L")
    elif image.mode in ("1", "P"):  # these can only be scaled coarsely
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright = _upright(image).convert("RGBA")
    plain = Image.new("RGB", upright.size, "white")  # a new image, so that only pixels come along
    plain.paste(upright, mask=upright)
    out = io.BytesIO()
    plain.save(out, "JPEG", quality=QUALITY)
    return out.getvalue()


def _upright(image: Image.Image) -> Image.Image:
    """`ImageOps.exif_transpose` writes the metadata back, and so fails on a good picture with one odd tag."""
    try:
        return image.transpose(TURNS[image.getexif()[ExifTags.Base.Orientation]])
    except (KeyError, SyntaxError, struct.error):
        return image
