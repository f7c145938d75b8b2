from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from customers import audit, limits
from privacy.export import archive, links

DOWNLOADS_AN_HOUR = 20


@require_GET
def download_export(request: HttpRequest, secret: str) -> HttpResponse:
    if not (people := links.people(secret)):
        return _refusal(_("This link has expired or was replaced. Please ask the shop for a new one."), 410)
    customer, *guests = people
    if not limits.allow(f"export-link:{customer.pk}", DOWNLOADS_AN_HOUR, 3600):
        return _refusal(_("Too many downloads. Please try again in an hour."), 429)
    response = archive.download(customer, guests, through_staff=True)
    audit.record("export.downloaded", actor=request.user, customer=customer, format="zip", through="link")
    return response


def _refusal(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)


urlpatterns = [path("export/<slug:secret>", download_export, name="privacy-export")]
