import logging
import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Job
from language import llm
from language.llm import client
from memory import facts, tasks
from memory.models import Finding, MemorySummary, UserMemory
from memory.recall.models import MessageVector
from sessions_app import lifecycle, messages
from tests.live import wait_for
from tests.memory.test_llm_extraction import finds
from tests.scripted_llm import responds


def test_each_task_does_what_it_is_named_for(visitor):
    customer = str(visitor.customer.pk)
    for city in ("Ghent", "Lille"):
        visitor.write(f"I live in {city}")
    for _ in range(2):
        tasks.extract_memories.run(customer)
    assert (Finding.objects.count(), UserMemory.objects.count()) == (2, 0)
    for _ in range(2):
        tasks.check_conflicts.run(customer)
    assert (visitor.memory("self.city").value, visitor.customer.past_values.get().value) == ("Lille", "Ghent")
    tasks.migrate_session.run(str(visitor.session.pk))
    assert "Lille" in MemorySummary.objects.get().text and not Finding.objects.exists()
    UserMemory.objects.update(valid_until=timezone.now())
    tasks.decay_memories.run(customer)
    assert not UserMemory.objects.exists()


def test_a_fact_is_usable_while_its_conflict_check_still_waits(visitor):
    visitor.write("I live in Ghent")
    tasks.extract_memories.run(str(visitor.customer.pk))
    assert visitor.known == {"self.city": "Ghent"}


def test_jobs_queued_by_the_first_release_still_run(visitor, settle, endpoint):
    endpoint.default = finds(("self", "brand", "Ortlieb", "Ortlieb is the one for me"))
    message = visitor.write("I live in Ghent. Ortlieb is the one for me.")
    away = visitor.write("I'm away until Friday", sent_at=timezone.now() - timedelta(days=20))
    lifecycle.close_session(visitor.session)
    Job.objects.all().delete()
    queued = {"memory.learn": away.customer_id, "memory.ask_model": message.pk, "memory.migrate": visitor.session.pk}
    for kind, ref in (queued | {"memory.decay": away.customer_id, "recall.index": away.customer_id}).items():
        Job.objects.create(kind=kind, ref=str(ref), request=uuid.uuid4(), due_at=timezone.now())
    settle()
    assert visitor.known == {"self.city": "Ghent", "self.brand": "Ortlieb"}
    assert visitor.customer.past_values.get().reason == "expired" and MemorySummary.objects.get().vector is not None


def test_a_turn_asks_for_one_job_and_its_reply_gets_no_vector(chat, settle):
    said = chat.say("Do you gift wrap?")["message"]
    assert [kind for kind in Job.objects.values_list("kind", flat=True) if kind.startswith(("memory", "recall"))] == [
        tasks.extract_memories.name
    ]
    settle()
    assert list(MessageVector.objects.values_list("message", flat=True)) == [said["id"]]


@pytest.mark.parametrize("worker_is_behind", [False, True])
def test_the_facts_for_a_turn_take_two_queries_or_three(visitor, settle, django_assert_num_queries, worker_is_behind):
    visitor.say("I live in Ghent")
    messages.append(visitor.session, "customer", "Where is my parcel?")
    if not worker_is_behind:
        settle()
    visitor.write("My shoe size is 42", pending=True)
    with django_assert_num_queries(2 + worker_is_behind):
        assert [fact.value for fact in facts.current(visitor.customer, visitor.session)] == ["Ghent"]


def test_an_outage_of_the_model_is_logged_and_tried_again(visitor, settle, endpoint, caplog, monkeypatch):
    monkeypatch.setattr(client, "REST_SECONDS", 0.05)
    endpoint.default = responds(401)
    visitor.write("I live in Ghent. Ortlieb is the one for me.")
    with caplog.at_level(logging.ERROR):
        settle(failures=True)
    assert "memory.ask_model failed" in caplog.text and visitor.known == {"self.city": "Ghent"}

    endpoint.default = finds(("self", "brand", "Ortlieb", "Ortlieb is the one for me"))
    wait_for(llm.available)
    assert Job.objects.filter(kind="memory.ask_model", parked=False).update(due_at=timezone.now())
    settle()
    assert visitor.known["self.brand"] == "Ortlieb"
