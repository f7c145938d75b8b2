import pytest
from django.urls import reverse

from memory import editing
from sessions_app import messages


@pytest.fixture
def tell(session, settle):
    def say(*texts):
        for text in texts:
            messages.append(session, "customer", text)
            settle()

    return say


def address(customer):
    return reverse("admin:customers_customer_change", args=[customer.pk])


def test_a_memory_shows_its_source_and_its_earlier_values(staff, customer, tell):
    tell("My shoe size is 42", "My shoe size is now 43")
    [story] = staff("support").get(address(customer)).context["stories"]
    assert (story.memory.value, story.source.text) == ("43", "My shoe size is now 43")
    assert [earlier.value for earlier in story.past] == ["42"]
    assert 0 < story.strength <= 1


def test_a_masked_memory_gives_nothing_away(staff, customer, tell):
    tell("I am allergic to latex and my shoe size is 42")
    agent = staff("support")
    assert "latex" in agent.get(address(customer)).text
    editing.mask(customer.memories.get(value="latex"), agent.user)
    assert "latex" not in agent.post(address(customer), {"query": "What am I allergic to?"}).text


def test_a_recall_shows_scores_and_what_fell_below_the_threshold(staff, customer, tell):
    tell("My shoe size is 42", "The weather is lovely today")
    trials = staff("support").post(address(customer), {"query": "What is my shoe size?"}).context["trials"]
    assert trials[0].relevant and "42" in trials[0].found.text and trials[0].found.explanation
    assert [trial.relevant for trial in trials if "weather" in trial.found.text] == [False]


def test_compliance_staff_see_memories_but_no_messages(staff, customer, tell):
    tell("My shoe size is 42, thanks a million")
    shown = staff("compliance").post(address(customer), {"query": "shoe size"}).text
    assert ">42<" in shown
    assert "a million" not in shown


@pytest.mark.parametrize("term", ["kafo", "5678", "shop-77", "#55501", "138 1234 5678", "Sam@Example.com"])
def test_a_customer_is_found_by(staff, api, make_customer, waiting, term):
    sam = waiting("My number is 13812345678", external_id="shop-77", name="Sam Okafor").customer
    make_customer()
    order = {"id": "55501", "customer_id": "shop-77", "status": "pending", "placed_at": "2024-01-01T00:00:00Z"}
    order |= {"currency": "USD", "total": "1.00", "items": [{"name": "Mug", "quantity": 1, "price": "1.00"}]}
    api("service").post("/api/v1/orders", [order | {"email": "sam@example.com"}])
    assert list(staff("support").get("/admin/customers/customer/", {"q": term}).context["cl"].result_list) == [sam]


def test_each_recall_result_links_to_its_chat(staff, customer, session, tell):
    tell("My shoe size is 42")
    response = staff("support").post(address(customer), {"query": "What is my shoe size?"})
    said = session.messages.get()
    assert {trial.source for trial in response.context["trials"]} == {(session.pk, said.pk)}
    assert f"{session.pk}/change/?all=1#message-{said.pk}" in response.text.partition('id="recall"')[2]
