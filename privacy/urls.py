from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from customers import limits
from privacy.export import archive, links

DOWNLOADS_AN_HOUR = 20


@require_GET
def download_export(request: HttpRequest, secret: str) -> HttpResponse:
    customer = links.owner(secret)
    if customer is None:
        return _refusal(_("This link has expired or was replaced. Please ask the shop for a new one."), 410)
    if not limits.allow(f"export-link:{customer.pk}", DOWNLOADS_AN_HOUR, 3600):
        return _refusal(_("Too many downloads. Please try again in an hour."), 429)
    return archive.download(customer, actor=None, through="link")


def _refusal(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8", status=status)


urlpatterns = [path("export/<slug:secret>", download_export, name="privacy-export")]
