import pytest


def url(customer):
    return f"/api/v1/customers/{customer.external_id}/context"


def test_it_assembles_one_customers_masked_memory_within_the_budget(api, chat, make_chat, make_customer):
    chat.say("I'm allergic to latex")
    make_chat(make_customer()).say("I'm allergic to nickel")
    chat.settle()
    body = {"query": "Which gloves suit me? Ring +44 7911 123456", "budget": 150}
    context = api("memory").post(url(chat.customer), body).json()
    system, user = context["messages"]
    assert (system["role"], user["role"]) == ("system", "user")
    assert "latex" in user["content"].partition("<constraints>")[2]
    assert not any(secret in str(context) for secret in ("nickel", "7911"))
    assert context["tokens"] == sum(context["blocks"].values()) <= 150
    assert context["account"][0]["fate"] == "kept"


def test_a_budget_that_is_too_small_is_told_what_it_needs(api, customer):
    refusal = api("service").post(url(customer), {"query": "Hello", "budget": 5})
    needed = int(refusal.json()["budget"][0].split()[-2])
    assert refusal.status_code == 400
    assert api("service").post(url(customer), {"query": "Hello", "budget": needed}).json()["tokens"] == needed


@pytest.mark.parametrize("role", ["support", "compliance"])
def test_other_roles_are_refused(api, customer, role):
    assert api(role).post(url(customer), {"query": "Hello"}).status_code == 403
