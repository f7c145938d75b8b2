import io
import random
import struct
import uuid
import zlib
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from privacy import retention
from sessions_app import images, photos
from sessions_app.models import Message, Photo, Session
from shop.models import Ticket
from tests.pictures import picture


def send(chat, *files, **fields):
    body = {"client_id": uuid.uuid4().hex, "photos": [SimpleUploadedFile("a.jpg", each) for each in files], **fields}
    return chat.client.post(f"/api/v1/sessions/{chat.session_id}/photos", body, format="multipart")


def url_of(response):
    return response.json()["message"]["photos"][0]["url"]


def reencoded(data):
    return Image.open(io.BytesIO(images.as_plain_jpeg(data)))


def png_that_claims(width, height):
    data = picture("PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_photos_are_one_message_which_the_assistant_answers(chat):
    turn = send(chat, picture(), picture("PNG"), picture("WEBP")).json()
    assert turn["message"]["text"] == "Here are some photos."
    assert turn["reply"]["text"]
    kinds = [Image.open(io.BytesIO(chat.client.get(each["url"]).content)).format for each in turn["message"]["photos"]]
    assert kinds == ["JPEG"] * 3


def test_the_text_is_the_customers_own_or_neutral_in_the_chats_language(chat):
    assert send(chat, picture(), text="鞋底开胶了").json()["message"]["text"] == "鞋底开胶了"
    neutral = send(chat, picture()).json()["message"]["text"]
    assert (neutral, photos.is_caption(neutral), photos.is_caption("鞋底开胶了")) == ("这是照片。", True, False)


def test_only_the_owner_and_staff_get_a_photo_and_the_database_holds_it_encrypted(chat, api, make_customer):
    url = url_of(send(chat, picture()))
    readers = (chat.client, api("support"), api("service"), api(make_customer()))
    assert [each.get(url, headers={"Accept": "image/jpeg"}).status_code for each in readers] == [200, 200, 403, 404]
    assert "no-store" in chat.client.get(url)["Cache-Control"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT content FROM sessions_app_photo")
        assert Photo.objects.get().content[:60] not in cursor.fetchone()[0]


@pytest.mark.parametrize("format", images.FORMATS)
def test_the_orientation_is_kept_and_the_metadata_is_not(format):
    exif, note, out = Image.Exif(), PngImagePlugin.PngInfo(), io.BytesIO()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "private"
    note.add_text("comment", "private")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    sideways = Image.new("RGB", (3200, 200), "black")
    sideways.paste("white", (0, 0, 1600, 200))
    sideways.save(out, format, exif=exif, comment=b"private", xmp=b"private", pnginfo=note, icc_profile=profile)
    stored = images.as_plain_jpeg(out.getvalue() + b"private")
    image = Image.open(io.BytesIO(stored))
    assert (image.size, image.getpixel((50, 10)), image.getpixel((50, 1590))) == ((100, 1600), (255,) * 3, (0,) * 3)
    assert b"private" not in stored
    assert not image.getexif() and "icc_profile" not in image.info


@pytest.mark.parametrize(
    ("format", "mode", "colour", "grey"),
    [
        ("PNG", "RGBA", (0, 0, 0, 0), 255),
        ("WEBP", "RGBA", (0, 0, 0, 0), 255),
        ("PNG", "LA", (0, 0), 255),
        ("PNG", "I;16", 32768, 128),
        ("PNG", "P", (128, 128, 128), 128),
        ("PNG", "1", 1, 255),
        ("JPEG", "CMYK", (0, 0, 0, 127), 128),
    ],
)
def test_every_kind_of_pixel_comes_out_as_it_looked(format, mode, colour, grey):
    assert reencoded(picture(format, (1700, 20), colour, mode)).getpixel((5, 5)) == pytest.approx((grey,) * 3, abs=2)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", images.FORMATS)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(format):
    exif, chance, refused = Image.Exif(), random.Random(1), 0
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make], exif[ExifTags.Base.XResolution] = 6, "maker", 72.0
    for _ in range(400):
        data = bytearray(picture(format, exif=exif))
        for _ in range(3):
            data[chance.randrange(min(len(data), 200))] = chance.randrange(256)
        try:
            assert reencoded(bytes(data)).format == "JPEG"
        except images.Unusable:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("file", "status", "cause"),
    [
        (b"%PDF-1.7", 400, "not a JPEG, PNG or WebP"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', 400, "not a JPEG, PNG or WebP"),
        (picture("GIF"), 400, "not a JPEG, PNG or WebP"),
        (picture(size=(900, 900))[:5000], 400, "damaged"),
        (b"", 400, "empty"),
        (png_that_claims(8000, 7000), 413, "52 megapixels"),
        (png_that_claims(60_000, 60_000), 413, "52 megapixels"),
        (picture() + bytes(9 * 2**20), 413, "9 MB"),
    ],
    ids=["pdf", "svg", "gif", "cut short", "empty", "many pixels", "very many pixels", "large"],
)
def test_one_unusable_file_refuses_the_message_and_names_the_cause(chat, file, status, cause):
    response = send(chat, picture(), file)
    assert (response.status_code, list(response.json())) == (status, ["photos"])
    assert cause in str(response.json())
    assert not Photo.objects.exists() and not Message.objects.exists()


def test_how_many_photos_a_message_and_a_day_may_have(chat, settings):
    settings.PHOTOS_PER_DAY = 2
    assert "up to 5 photos" in send(chat, *[picture()] * 6).json()["photos"][0]
    assert send(chat, picture(), picture()).status_code == 200
    chat.come_back()
    assert "2 photos a day" in send(chat, picture()).json()["photos"][0]
    Photo.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert send(chat, picture()).status_code == 200


def test_sending_again_stores_nothing_twice_and_an_ended_chat_stores_nothing(chat):
    first = send(chat, picture(), client_id="once").json()
    chat.client.post(f"/api/v1/sessions/{chat.session_id}/close", {})
    assert send(chat, picture(), client_id="once").json()["message"] == first["message"]
    assert send(chat, picture()).status_code == 409
    assert Photo.objects.count() == 1


def test_a_ticket_gets_the_photos_that_no_other_has(session, customer):
    first, second = (Ticket.objects.create(customer=customer, kind="complaint") for _ in range(2))
    ids = []
    for ticket in (first, second):
        ids.append(photos.store(session, [picture()], f"for {ticket.pk}"))
        photos.attach(session, ticket)
    assert [[photo.pk for photo in ticket.photos.all()] for ticket in (first, second)] == ids


def test_photos_are_erased_with_their_owner(chat, api, settle):
    url = url_of(send(chat, picture()))
    api("compliance").delete(f"/api/v1/customers/{chat.customer.external_id}")
    assert api("support").get(url).status_code == 404
    settle()
    assert not Photo.objects.exists()


def test_a_photo_expires_with_its_ticket_or_its_chat(session, customer):
    long_ago = timezone.now() - timedelta(days=800)
    photos.store(session, [picture()], "on a ticket")
    photos.attach(session, Ticket.objects.create(customer=customer, kind="complaint", decided_at=long_ago))
    kept = photos.store(session, [picture()], "only in the chat")
    retention.enforce()
    assert [photo.pk for photo in Photo.objects.all()] == kept
    Session.objects.update(created_at=long_ago, status="closed")
    retention.enforce()
    assert not Photo.objects.exists()
