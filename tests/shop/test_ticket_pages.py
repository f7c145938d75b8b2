"""What staff see of a ticket, and what they can do from the admin."""

import uuid
from decimal import Decimal

import pytest

from customers.models import AuditEvent
from privacy import erasure
from shop import tickets
from shop.catalogue import search
from shop.items import Line
from shop.masking import mask
from shop.models import Product, Ticket
from tests.shop.conftest import goods
from tests.shop.test_admin import page_of

LIST, ADD = "/admin/shop/ticket/", "/admin/shop/ticket/add/"


@pytest.fixture
def order(make_order):
    return make_order("delivered", 1, total=Decimal(50), items=goods((2, "10"), "30"))


@pytest.fixture
def fill(staff):
    support = staff("support")

    def post(query, **fields):
        return support.post(f"{ADD}?{query}", {"key": uuid.uuid4(), "summary": "Asked by phone"} | fields)

    post.user = support.user
    return post


def test_the_page_holds_the_whole_request(staff, supervisor, order, confirm, customer):
    tickets.decide(confirm("refund", order, asking=[Line(1, 1)]).ticket, False, "No receipt came", supervisor)
    told = {"details": {"fault": "the seam split"}, "summary": mask(customer, "money back please, ring 13800001111")}
    ticket = confirm("refund", order, asking=[Line(1, 1)], **told).ticket
    tickets.add_return_parcel(ticket, "RT900")
    page = staff("support").get(page_of(ticket)).text
    expected = ["1 × B", "30.00", "the seam split", "money back please, ring 138****1111", "RT900", "No receipt came"]
    assert [text for text in expected if text not in page] == []


def test_a_masked_detail_is_shown_whole_only_on_request_and_audited(staff, make_order, confirm, customer):
    details = {"wish": mask(customer, "ring 13800001111 first")}
    url, supervisor = page_of(confirm("delivery", make_order(), details=details).ticket), staff("supervisor")
    assert "13800001111" not in supervisor.get(url).text
    assert staff("support").post(url, {"reveal": ""}).status_code == 403
    assert "ring 13800001111 first" in supervisor.post(url, {"reveal": ""}).text
    assert (AuditEvent.objects.get(action="vault.revealed").details["kind"], Ticket.objects.get().status) == (
        "PHONE",
        "open",
    )


def test_a_supervisor_approves_part_and_keeps_what_they_typed_after_a_mistake(staff, order, confirm):
    supervisor, url = staff("supervisor"), page_of(confirm("refund", order).ticket)
    page = supervisor.post(url, {"decision": "approve", "amount": "51", "reason": "Box missing"}).text
    assert ("At most the 50.00 USD" in page, "Box missing" in page) == (True, True)
    supervisor.post(url, {"decision": "approve", "amount": "45"})
    assert "of 50.00 asked" in supervisor.get(url).text


def test_staff_open_a_ticket_from_an_order_once(fill, order):
    fields = {"key": uuid.uuid4(), "kind": "refund", "item-0": 1, "summary": "Call 13800001111"}
    assert {fill(f"order={order.pk}", **fields).url for _ in range(2)} == {page_of(Ticket.objects.get())}
    ticket = Ticket.objects.get()
    assert (ticket.customer, ticket.amount, "13800001111" in ticket.summary) == (order.customer, 10, False)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"kind": "refund"}, "how many of which items"),
        ({"kind": "refund", "item-0": 3}, "less than or equal to 2"),
        ({"kind": "refund", "item-1": 1}, "already covers"),
        ({"kind": "refund", "item-0": 1, "amount": "11"}, "At most 10.00 USD"),
        ({"kind": "price_adjustment"}, "Give the amount"),
        ({"kind": "repair", "item-0": 1, "amount": "1"}, "moves no money"),
        ({"kind": "promise"}, "an owner and a due date"),
    ],
)
def test_staff_cannot_open_what_makes_no_sense(fill, order, confirm, fields, complaint):
    confirm("refund", order, asking=[Line(1, 1)])
    assert complaint in fill(f"order={order.pk}", **fields).text
    assert Ticket.objects.count() == 1


def test_a_chat_leads_only_to_its_customers_orders(fill, session, make_order):
    strangers = make_order(customer_id="somebody-else")
    for query in (f"session={session.pk}&order={strangers.pk}", "session=7", f"order={10**30}"):
        assert fill(query, kind="request").status_code == 404


def test_a_promise_has_an_owner_and_a_day_and_is_marked_as_kept(fill, staff, session):
    url = fill(f"session={session.pk}", kind="promise", owner=fill.user.pk, due="2020-01-31").url
    colleague = staff("support")
    assert "Overdue" in colleague.get(url).text
    colleague.post(url, {"assign": "1", "owner": colleague.user.pk, "due": "2099-01-31"})
    assert len(colleague.get(LIST, {"attention": "mine"}).context["cl"].result_list) == 1
    colleague.post(url, {"decision": "approve"})
    promise = Ticket.objects.get()
    assert (promise.state_label, promise.session_id, promise.due_at.year) == ("Kept", session.pk, 2099)


def test_tickets_are_found_by_number_order_or_name(staff, make_order, make_customer, confirm):
    dana = make_customer("K7", name="Dana Okoro")
    confirm("refund", make_order("shipped"))
    wanted, support = confirm("refund", make_order("shipped", customer_id="K7"), customer=dana).ticket, staff("support")
    for term in (str(wanted.pk), str(wanted), "#1002", "1002", "okoro", "k7"):
        assert list(support.get(LIST, {"q": term}).context["cl"].result_list) == [wanted], term
    assert not support.get(LIST, {"q": "9" * 40}).context["cl"].result_list


def test_an_erased_customers_tickets_say_so_and_only_money_still_waits(staff, order, confirm, customer, settle):
    refund, repair = confirm("refund", order, asking=[Line(0, 2)]), confirm("repair", order, asking=[Line(1, 1)])
    erasure.begin(customer, actor=None)
    settle()
    assert list(Ticket.objects.waiting()) == [refund.ticket]
    assert {ticket.state_label for ticket in Ticket.objects.all()} == {"Customer erased"}
    assert "This customer has been erased" in staff("support").get(page_of(repair.ticket)).text


def test_a_product_typed_in_the_admin_is_found_at_once(staff):
    supervisor = staff("supervisor")
    form = {
        "name": "Wool cap",
        "external_id": "cap",
        "attributes": "material: wool",
        "currency": "USD",
        "published": "on",
    }
    form |= {"variants-TOTAL_FORMS": 1, "variants-INITIAL_FORMS": 0, "variants-0-options": "size: M; colour: red"}
    assert supervisor.post("/admin/shop/product/add/", form).status_code == 200  # no price
    assert supervisor.post("/admin/shop/product/add/", form | {"variants-0-price": "9"}).status_code == 302
    cap = Product.objects.get()
    assert (cap.variants.get().options, search.described("red")) == ({"size": "M", "colour": "red"}, [cap.pk])
    supervisor.post(f"/admin/shop/product/{cap.pk}/delete/", {"post": "yes"})
    assert search.names("cap") == []
