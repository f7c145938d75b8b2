import json

from django.core.management import call_command


def test_the_served_schema_is_valid_and_generates_without_warnings(client, db, tmp_path):
    file = tmp_path / "schema.json"
    call_command("spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", f"--file={file}")
    paths = json.loads(file.read_text())["paths"]
    assert "/api/v1/sessions/{session_id}/messages" in paths
    assert client.get("/api/v1/schema").json()["paths"].keys() == paths.keys()
