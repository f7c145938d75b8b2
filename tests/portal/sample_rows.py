from sessions_app import photos
from sessions_app.models import Photo
from tests.pictures import picture


def make(rows):
    session = rows["session"]
    (pk,) = photos.store(session, [picture()], "a photo")
    photos.attach(session, rows["ticket"])
    return {"photo": Photo.objects.get(pk=pk), "answer": session.messages.filter(reply_to__isnull=False).first()}
