import io

from PIL import Image


def picture(format="JPEG", size=(60, 40), colour="red", mode="RGB", **options):
    out = io.BytesIO()
    Image.new(mode, size, colour).save(out, format, **options)
    return out.getvalue()
