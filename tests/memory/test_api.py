from datetime import timedelta

import pytest
from django.utils import timezone

from memory import editing


@pytest.fixture
def url(customer):
    return f"/api/v1/customers/{customer.external_id}/memories"


def listed(client, url, *fields, **query):
    return [tuple(row[field] for field in fields) for row in client.get(url, query).json()["results"]]


def test_a_memory_comes_with_a_label_and_its_source(visitor, api, url):
    visitor.write("我女儿穿30码的鞋")
    (row,) = api(visitor.customer).get(url, headers={"Accept-Language": "zh-CN"}).json()["results"]
    assert (row["key"], row["label"], row["value"]) == ("daughter.shoe_size", "女儿的鞋码", "30")
    assert (row["status"], row["source"]) == ("active", "我女儿穿30码的鞋")


def test_each_status_and_any_past_day_can_be_listed(visitor, api, url):
    visitor.say("I live in Ghent", sent_at=timezone.now() - timedelta(days=9))
    for text in ("I live in Lille and I'm allergic to wool", "I might be moving to Nantes"):
        visitor.say(text)
    editing.mask(visitor.memory("self.avoids.wool"), None)
    client = api("memory")
    assert listed(client, url, "value", "source") == [("Lille", None)]
    assert listed(client, url, "key", "value", "source", status="masked") == [("self.avoids", None, None)]
    assert listed(client, url, "id", "value", status="superseded") == [(None, "Ghent")]
    assert listed(client, url, "value", "status", status="review") == [("Nantes", "review")]
    assert listed(client, url, "value", as_of=(timezone.now() - timedelta(days=2)).isoformat()) == [("Ghent",)]
    assert "status" in client.get(url, {"status": "old"}).json()


def test_a_habit_is_shown_and_corrected_in_words(visitor, api, url):
    for text in ("在吗", "查一下物流", "怎么还没到", "帮我催一下"):
        visitor.say(text)
    client = api(visitor.customer)
    assert listed(client, url, "value", "source") == [("中文", "Learnt over several messages")]
    address = f"{url}/{visitor.memory('self.language').pk}"
    assert [client.patch(address, {"value": value}).status_code for value in ("Welsh", "English")] == [400, 200]
    assert visitor.known == {"self.language": "en"}


def test_a_customer_corrects_and_deletes(visitor, api, url):
    client, wool = api(visitor.customer), visitor.say("I'm allergic to wool").facts[0]
    corrected = client.patch(f"{url}/{wool.id}", {"value": "mohair"}).json()
    assert visitor.known == {"self.avoids.mohair": "mohair"} and not visitor.memory(corrected["key"]).verified
    assert [client.delete(f"{url}/{corrected['id']}").status_code for _ in range(2)] == [204, 404]
    assert visitor.known == {}


def test_a_contact_detail_in_a_correction_goes_to_the_vault(visitor, api, url):
    note = visitor.say("Remember that my cousin collects the parcels").facts[0]
    shown = api(visitor.customer).patch(f"{url}/{note.id}", {"value": "ring 13800138000 first"}).json()
    assert shown["value"] == "ring 13800138000 first"
    assert "13800138000" not in api("support").get(url).content.decode()


@pytest.mark.parametrize("value", ["", "  ", "?!", "x" * 301, None, 42, "a\0b"])
def test_a_bad_correction_changes_nothing(visitor, api, url, value):
    city = visitor.say("I live in Ghent").facts[0]
    response = api(visitor.customer).patch(f"{url}/{city.id}", {"value": value})
    assert (response.status_code, visitor.known) == (400, {"self.city": "Ghent"})


def test_nobody_reaches_another_customers_memory(visitor, api, url, make_customer):
    city, other = visitor.say("I live in Ghent").facts[0], make_customer()
    assert api(other).get(url).status_code == 404
    assert api(other).delete(f"/api/v1/customers/{other.external_id}/memories/{city.id}").status_code == 404
    assert api("compliance").get(url).status_code == 403
