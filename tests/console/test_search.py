import pytest

from chat.console.models import ChatWords
from memory import editing
from privacy import erasure
from sessions_app import messages
from shop.models import Ticket


def found(client, query):
    results = client.get("/admin/search/", {"q": query}).context.get("found") or {}
    return {name: kind["rows"] for name, kind in results.items()}


@pytest.mark.parametrize("many", [1, 1000])
def test_chats_are_found_by_their_words(staff, ended, monkeypatch, many):
    monkeypatch.setattr("chat.console.chat_search.MANY", many)
    english = ended(("Hello", "chatted"), ("The zips on both jackets are jamming, parcel SF88120045", "answered"))
    chinese = ended(("蓝牙耳机左边没有声音了，型号AirBuds", "answered"))
    agent = staff("support")
    for query, chat in [
        *((query, english) for query in ("jammed ZIP", "jack", "sf8812", "the jacket")),
        *((query, chinese) for query in ("耳机", "藍牙", "耳机没声音", "牙耳", "ａｉｒｂｕｄｓ 左边")),
    ]:
        assert found(agent, query) == {"chats": [chat]}, query
    for query in ("zip 耳机", "acket", "%", "the", "'\"\\", ""):
        assert found(agent, query) == {}, query
    assert "jackets" in found(agent, "zip")["chats"][0].best_message.text
    assert "both jackets" in agent.get("/admin/sessions_app/session/", {"q": "zip"}).text
    assert "at most 200" in agent.get("/admin/search/", {"q": "zip " * 60}).text


def test_an_open_chat_and_an_import_are_found(staff, api, session, catch_up):
    agent = staff("support")
    for word in ("teapot", "saucer"):
        messages.append(session, "customer", f"My {word} is chipped")
        assert found(agent, word) == {"chats": [session]}
        said = {"external_id": word, "role": "assistant", "text": f"old{word}", "sent_at": "2024-01-01T00:00:00Z"}
        api("service").post("/api/v1/customers/old/history", {"sessions": [{"external_id": "1", "messages": [said]}]})
        catch_up()
        assert [chat.imported for chat in found(agent, f"old{word}")["chats"]] == [True]


def test_a_masked_value_is_not_among_the_words(ended):
    ended(("Write to marguerite@example.org or ring 13812345678", "answered"))
    assert ChatWords.objects.get().text.split() == ["write", "ring"]


def test_a_masked_memory_cannot_be_found_through_its_chat(staff, session, settle, catch_up):
    messages.append(session, "customer", "I am allergic to latex")
    messages.append(session, "customer", "The gloves are late")
    settle()
    agent = staff("support")
    assert found(agent, "latex") == {"chats": [session]}
    editing.mask(session.customer.memories.get(), agent.user)
    assert found(agent, "latex") == {}
    assert found(agent, "late")["chats"][0].best_message.text == "The gloves are late"
    editing.unmask(session.customer.memories.get(), agent.user)
    assert found(agent, "latex") == {"chats": [session]}


def test_an_erased_customers_words_go_with_them(staff, ended, settle):
    chat, agent = ended(("My xylophone broke", "answered", {"unanswered": True})), staff("support")
    erasure.begin(chat.customer, actor=None)
    assert found(agent, "xylophone") == {}
    assert "xylophone" not in agent.get("/admin/questions/").text
    settle()
    assert not ChatWords.objects.exists()


@pytest.mark.parametrize("query", ["okaf", "{ticket}"])
def test_the_one_box_reaches_tickets(staff, make_customer, query):
    ticket = Ticket.objects.create(customer=make_customer("sam", name="Sam Okafor"), kind="complaint")
    assert found(staff("support"), query.format(ticket=ticket.pk))["tickets"] == [ticket]
