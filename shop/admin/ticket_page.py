"""All that staff need to decide a ticket, so that they need not read the chat."""

from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from customers.vault import references
from shop import approvals
from shop.admin.base import TONES
from shop.backends import NO_PART_REFUNDS, is_live
from shop.claims import Claims
from shop.models import Order, Ticket

CAUSES = {
    "cancelled": _("The order was cancelled before it shipped. Any payment has to be returned."),
    "not_shipped": _("The order had not shipped."),
    "shipped": _("The order was on its way."),
    "within_window": _("The order was delivered within the return window."),
    "no_delivery_date": _("The delivery date is not known, so the period could not be checked."),
    "window_passed": _("The return window had passed."),
    "needs_approval": _("The shop rules say that this needs approval."),
    "guest": _("A guest asked, knowing only the order's number and its e-mail address or phone number."),
    "some_items": _("The order had not shipped. Take these items out of it before it does."),
    "in_warranty": _("The warranty had not run out."),
    "missing": _("The customer says that these items did not arrive, or that something else did."),
    "price_dropped": _("The catalogue's price had fallen below the price paid."),
    "price_unknown": _("The catalogue gives no present price, so the difference is yours to work out."),
    "under_way": _("The order had not been delivered."),
    "backend": _("The shop's system cannot make this change safely, so the order is still as it was."),
    "staff": _("Opened by staff."),
}
# In the order in which they are shown.
DETAILS = {
    "fault": _("Fault"),
    "complaint": _("Complaint"),
    "reason": _("Reason"),
    "wish": _("Wish"),
    "size": _("Size"),
    "replacement": _("Replacement"),
    "price_difference": _("Price difference"),
    "address": _("New address"),
    "title": _("Invoice title"),
    "tax_number": _("Tax number"),
    "email": _("E-mail"),
    "note": _("Note"),
    "return_parcel": _("Return parcel"),
}
MOST_EARLIER = 10


def context(ticket: Ticket, *, revealed: bool) -> dict[str, Any]:
    claims = Claims.on(ticket.order) if ticket.order else None
    earlier = _about_the_same_items(ticket, claims)[:MOST_EARLIER]
    previews = references.previewer(each.customer_id for each in [ticket, *earlier] if each.customer_id)

    def shown(text: object, of: Ticket = ticket) -> str:
        return previews(of.customer_id or 0, str(text))

    names = [name for name in DETAILS | ticket.details if ticket.details.get(name)]
    told = [str(ticket.details[name]) for name in names]
    told = references.restore_many(ticket.customer, told) if revealed and ticket.customer else [*map(shown, told)]
    labels = [DETAILS.get(name, name.replace("_", " ").capitalize()) for name in names]
    replaced = list(ticket.replaces.all())
    return {
        "title": str(ticket),
        "ticket": ticket,
        "tone": TONES[ticket.state],
        "cause": CAUSES.get(ticket.cause),
        "summary": shown(ticket.summary),
        "details": list(zip(labels, told, strict=True)),
        "can_reveal": not revealed and bool(masked_kinds(ticket)),
        "decision_reason": shown(ticket.decision_reason),
        "fulfilment_note": gettext(ticket.fulfilment_note) if ticket.fulfilment_note else "",
        "items": [item | {"options": _options(item, ticket.order)} for item in ticket.items],
        "photos": [pk for each in [ticket, *replaced] for pk in each.photos.values_list("pk", flat=True)],
        "replaced": replaced,
        "earlier": [
            (
                each,
                TONES[each.state],
                shown(each.details.get("fault") or each.summary, each),
                shown(each.decision_reason, each),
            )
            for each in earlier
        ],
        "left_to_repay": claims and claims.left_to_repay,
        "effect": _effect_of_approving(ticket),
    }


def masked_kinds(ticket: Ticket) -> list[str]:
    return sorted({each.kind for text in ticket.details.values() for each in references.find(str(text))})


def _options(item: dict[str, Any], order: Order | None) -> dict[str, str]:
    return order.items[item["index"]].get("options", {}) if order and item["index"] < len(order.items) else {}


def _about_the_same_items(ticket: Ticket, claims: Claims | None) -> list[Ticket]:
    """On this order, or about the same product on another of the customer's. Newest first."""
    found = set(claims.touching(claims.units([ticket]), claims.tickets)) if claims else set()
    if ticket.customer_id and (names := {item["name"] for item in ticket.items}):
        elsewhere = Ticket.objects.filter(customer=ticket.customer_id).exclude(order=ticket.order)
        found |= {each for each in elsewhere if names & {item["name"] for item in each.items}}
    others = [each for each in found if each != ticket and each.status != Ticket.Status.WITHDRAWN]
    return sorted(others, key=lambda each: -each.pk)


def _effect_of_approving(ticket: Ticket) -> Any:
    if ticket.order is None or ticket.kind in Ticket.NEED_NO_APPROVAL:
        return ""
    if ticket.kind == Ticket.Kind.CHANGE_ADDRESS:
        if is_live() and ticket.order.address_needs_staff:
            return _(
                "Change the address in the shop's system first. Approving only tells the customer that it is done."
            )
        return _("Approving changes the order's address.")
    if ticket.kind not in Ticket.MOVE_MONEY:
        return _("Approving tells the customer. Arranging it is up to you.")
    if not is_live():
        return _("Approving records the amount. Make the repayment in your payment system.")
    if approvals.refunds_parts():
        return _("Approving sends the refund to the shop's system.")
    if approvals.is_whole_refund(ticket, ticket.order):
        return _("Approving all of it sends the refund to the shop's system. A smaller amount you repay by hand.")
    return gettext(NO_PART_REFUNDS)
