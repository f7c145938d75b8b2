"""mem0's half of `against_mem0`. It runs in a venv of its own, and answers one JSON line with the time that it took."""

import json
import os
import sys
import tempfile
import time

os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": tempfile.mkdtemp()}

from mem0 import Memory

database_url, model = sys.argv[1:]
store = {"connection_string": database_url, "embedding_model_dims": 384, "collection_name": "mem0"}
memory = Memory.from_config(
    {
        "embedder": {"provider": "huggingface", "config": {"model": model}},
        "vector_store": {"provider": "pgvector", "config": store},
        "llm": {"provider": "openai", "config": {"api_key": "unused"}},  # infer=False never calls it
    }
)
for line in sys.stdin:
    request, began = json.loads(line), time.perf_counter()
    if "add" in request:
        memory.add([{"role": "user", "content": text} for text in request["add"]], user_id="1", infer=False)
    else:
        assert memory.search(request["search"], filters={"user_id": "1"}, top_k=10, threshold=0)["results"]
    print("took", (time.perf_counter() - began) * 1000, flush=True)
