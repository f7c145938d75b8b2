from tests.live import throwaway_services


def test_the_move_to_postgresql_loses_nothing(start_server):
    server = start_server(DATABASE_URL="")
    visitor = server.visitor("demo-emma")
    for text in ("I live in Porto, ring +44 7911 123456", "Refund the shoes", "yes", "What is your return policy?"):
        visitor.say(text)
    server.settle()
    compliance = server.token("compliance")

    def held():
        paths = [f"/sessions/{visitor.session}/messages", "/tickets", "/customers/demo-emma/memories"]
        found = server.call("POST", "/customers/demo-emma/recall", body={"query": "Which city am I in?"})["results"]
        return [server.call("GET", path, visitor.token) for path in paths], [each["text"] for each in found]

    before = held()
    server.stop()
    server.env |= throwaway_services()
    assert "read each back" in server.manage("move_to_postgres").stdout
    assert "in use" in server.manage("move_to_postgres", check=False).stderr
    server.start()
    assert held() == before
    assert "Porto" in visitor.say("Where do I live?")["reply"]["text"]
    assert server.request("GET", "/customers/demo-emma/export", compliance).status_code == 200
