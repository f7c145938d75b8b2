from typing import Any

from django.contrib import admin, messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import action

from language.lexical import language_of
from shop.articles import formats, importing, search
from shop.articles.formats.drafts import tidy
from shop.articles.models import Article

MAX_QUESTION_CHARACTERS = 4000


@admin.register(Article)
class ArticleAdmin(ModelAdmin):
    """Like every add page, this one is prefilled from its address: `?title=...&language=zh`."""

    list_display = ["title", "language", "published", "source", "updated_at"]
    list_filter = ["language", "published", "source"]
    search_fields = ["title", "body"]
    ordering = ["-updated_at"]
    fields = ["title", "body", "language", "published"]
    actions_list = ["try_question", "upload"]

    @action(description=_("Try a question"), url_path="try", permissions=["view"], icon="search")
    def try_question(self, request: HttpRequest) -> HttpResponse:
        question = tidy(request.GET.get("question", "")[:MAX_QUESTION_CHARACTERS])
        hits = search.search(question, language=language_of(question) or "en") if question else []
        return self._page(request, "try", _("Try a question"), question=question, hits=hits)

    @action(description=_("Upload help pages"), url_path="upload", permissions=["add", "change"], icon="upload")
    def upload(self, request: HttpRequest) -> HttpResponse:
        error = ""
        if request.method == "POST":
            try:
                pages = _read(request.FILES.getlist("files"))
            except formats.Unreadable as unreadable:
                error = str(unreadable)
            else:
                messages.success(
                    request, str(importing.store(pages, prune="prune" in request.POST, actor=request.user))
                )
                return redirect("admin:articles_article_changelist")
        return self._page(request, "upload", _("Upload help pages"), error=error, accept=",".join(formats.READERS))

    def _page(self, request: HttpRequest, name: str, title: object, **context: Any) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"title": title, "opts": self.opts}
        return render(request, f"articles/{name}.html", context)


def _read(files: list[UploadedFile]) -> importing.Pages:
    names = [file.name or "" for file in files]
    if not files:
        raise formats.Unreadable(_("Choose at least one file."))
    if len(set(names)) < len(names):
        raise formats.Unreadable(_("Two of the files have the same name. Rename one of them."))
    return {name: formats.read(name, file.read(formats.MAX_BYTES + 1)) for name, file in zip(names, files, strict=True)}
