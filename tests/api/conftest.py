import uuid

import pytest


@pytest.fixture
def staff_says(api):
    support = api("support")

    def reply(session_id, text="I am looking into it.", **body):
        body = {"text": text, "client_id": uuid.uuid4().hex, **body}
        return support.post(f"/api/v1/sessions/{session_id}/replies", body)

    return reply
