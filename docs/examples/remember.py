"""Uses Regulars as a memory alone. Usage: python remember.py URL MEMORY_TOKEN"""

import sys
import time

import httpx

url, token = sys.argv[1:]
api = httpx.Client(base_url=f"{url}/api/v1/customers/example-1/", headers={"Authorization": f"Bearer {token}"})

said = ["I live in Porto and my shoe size is 42.", "Please leave parcels with the bakery next door."]
messages = [
    {"external_id": f"m{number}", "role": "customer", "text": text, "sent_at": f"2025-03-01T10:0{number}:00Z"}
    for number, text in enumerate(said)
]
api.post("history", json={"sessions": [{"external_id": "chat-1", "messages": messages}]}).raise_for_status()

while httpx.get(f"{url}/healthz").json()["backlog"]:  # memories are made in the background
    time.sleep(0.2)

for memory in api.get("memories").raise_for_status().json()["results"]:
    print("memory:", memory["key"], "=", memory["value"])

question = "Where should my parcels be left?"
for found in api.post("recall", json={"query": question}).raise_for_status().json()["results"]:
    print("recalled:", found["kind"], found["text"])

print("context:", api.post("context", json={"query": question, "budget": 600}).raise_for_status().json())
