"""From a bad answer to its fix: one form teaches the meaning, pins the article, and corrects what was remembered."""

from typing import Any

from django import forms
from django.db import transaction
from django.utils.text import capfirst
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from chat.console import remembered
from chat.understanding.admin import LONGEST_PHRASE, meanings, refuse_personal_details
from chat.understanding.models import Pin, TaughtPhrase
from customers import audit, identity
from language import lexical, pii
from memory import catalogue, editing
from memory.models import UserMemory
from sessions_app.models import Message
from shop.articles import search
from shop.articles.models import Article

NO_ARTICLE = "none"
ARTICLES_LISTED = 200


class FixForm(forms.Form):
    text = forms.CharField(
        label=_("Phrase"),
        required=False,
        max_length=LONGEST_PHRASE,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text=_("Keep the part that shows what the customer wants."),
    )
    label = forms.ChoiceField(label=_("The customer wants to"), required=False)
    article = forms.ChoiceField(label=_("Answer with"), required=False)
    find = forms.CharField(label=_("Look for another article"), required=False, max_length=200)
    wrong = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    subject = forms.ChoiceField(label=_("About whom"), required=False)
    attribute = forms.ChoiceField(label=_("What to remember"), required=False)
    value = forms.CharField(label=_("Value"), required=False)

    def __init__(self, asked: Message, user: Any, data: Any = None) -> None:
        self.asked, self.user = asked, user
        self.deleted: list[UserMemory] = []
        taught, pin = TaughtPhrase.objects.filter(message=asked).first(), Pin.objects.filter(message=asked).first()
        lesson = pin or taught
        initial = {
            "text": lesson.text if lesson else " ".join(pii.REFERENCE.sub(" ", asked.text).split())[:LONGEST_PHRASE],
            "label": taught.label if taught else "",
            "article": str(pin.article_id or NO_ARTICLE) if pin else "",
            "subject": "self",
        }
        super().__init__(data, initial=initial)
        self.memories = {str(row.pk): row for row in _memories_from(asked)} if self.may_correct_facts else {}
        self.many_articles = Article.objects.filter(published=True).count() > ARTICLES_LISTED
        choices = {
            "label": [("", _("Leave it to the assistant")), *meanings(initial["label"])],
            "article": self._articles(),
            "wrong": [(pk, pk) for pk in self.memories],
            "subject": _subjects(),
            "attribute": _attributes() if self.may_correct_facts else [],
        }
        for name, field in self.fields.items():
            field.widget.attrs["class"] = "rg-input"
            if isinstance(field, forms.ChoiceField):
                field.choices = choices[name]

    @property
    def may_correct_facts(self) -> bool:
        return self.user.has_perms(["memory.change_usermemory", "memory.delete_usermemory"])

    def _articles(self) -> list[Any]:
        """The likeliest first. A large library is not listed whole, but searched."""
        published = Article.objects.filter(published=True).order_by("title").values_list("pk", "title")
        wanted = self["find"].value() or ""
        text = wanted[:200].replace("\0", "") or self.initial["text"]
        hits = search.likeliest(text, language=lexical.language_of(text) or "en")
        likely = {hit.article_id: hit.title for hit in hits}
        if (chosen := str(self["article"].value())).isdecimal() and len(chosen) < 19:
            likely |= dict(published.filter(pk=chosen))
        others = published.filter(title__icontains=text) if self.many_articles else published
        groups = {
            _("Likeliest"): list(likely.items()),
            _("Other articles"): others.exclude(pk__in=likely)[:ARTICLES_LISTED],
        }
        listed = [(title, list(rows)) for title, rows in groups.items() if rows]
        return [("", _("Leave it to the assistant")), (NO_ARTICLE, _("No article fits")), *listed]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("article") not in (None, "", NO_ARTICLE):
            given["label"] = given.get("label") or "policy"  # or the next asking might never reach the articles
            if given["label"] != "policy":
                self.add_error(
                    "article", _("An article answers only a question about the shop. Change one or the other.")
                )
        if (given.get("label") or given.get("article")) and "text" in given:
            refuse_personal_details(given["text"])
            if not any(map(str.isalnum, given["text"])):
                self.add_error("text", _("Write something first."))
        if bool(given.get("attribute")) != bool(given.get("value")):
            self.add_error("value", _("To remember something, choose what it is and give its value."))
        if not self.errors and not any(
            given[name] or self.initial.get(name) for name in ("label", "article", "wrong", "value")
        ):
            raise forms.ValidationError(_("Choose at least one thing to correct."))

    @transaction.atomic
    def save(self) -> None:
        """All of it or none. A lesson that was left to the assistant again is taken back."""
        given, customer = self.cleaned_data, identity.lock(self.asked.customer_id)
        lesson = {"text": given["text"], "taught_by": self.user}
        if given["label"]:
            fields = lesson | {"label": given["label"]}
            taught = TaughtPhrase.objects.update_or_create(message=self.asked, defaults=fields)[0]
            audit.record("phrase.taught", actor=self.user, customer=customer, target=taught, label=taught.label)
        else:
            TaughtPhrase.objects.filter(message=self.asked).delete()
        if given["article"]:
            fields = lesson | {"article_id": None if given["article"] == NO_ARTICLE else int(given["article"])}
            pin = Pin.objects.update_or_create(message=self.asked, defaults=fields)[0]
            audit.record("answer.pinned", actor=self.user, customer=customer, target=pin)
        else:
            Pin.objects.filter(message=self.asked).delete()
        self._correct_facts([self.memories[pk] for pk in given["wrong"]])

    def _correct_facts(self, wrong: list[UserMemory]) -> None:
        given = self.cleaned_data
        if given["value"]:
            key, replaced = f"{given['subject'] or 'self'}.{given['attribute']}", wrong.pop() if wrong else None
            right = editing.record(self.asked, key, given["value"], self.user, instead_of=replaced)
            wrong = [memory for memory in wrong if memory.key != right.key]
        for memory in wrong:
            editing.delete(memory, self.user)
        self.deleted = wrong


def _memories_from(asked: Message) -> list[UserMemory]:
    return list(UserMemory.objects.filter(source_message=asked, status=UserMemory.Status.ACTIVE).defer("vector"))


def _subjects() -> list[tuple[str, Any]]:
    language = (get_language() or "en")[:2]
    return [
        ("self", _("The customer")),
        *((name, capfirst(catalogue.relative(name, language))) for name in catalogue.relatives()),
    ]


def _attributes() -> list[tuple[str, Any]]:
    named = [(name, capfirst(remembered.label(f"self.{name}"))) for name in catalogue.attributes()]
    return [("", "—"), *sorted(named, key=lambda pair: pair[1])]
