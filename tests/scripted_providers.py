"""How each provider treats a request, after its documentation and public bug reports, as answers for `ScriptedLLM`."""

import json

from tests.scripted_llm import chunk, responds, streams

THOUGHT = "The customer must not read this. "
CALL = {"index": 0, "id": "call_a", "type": "function", "function": {"name": "ping", "arguments": "{}"}}
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}


def provider(decide):
    return lambda handler: decide(handler.asked)(handler)


def refuses(message, status=400, **more):
    return responds(status, {"error": {"message": message, **more}})


def its_calls(request):
    return [message for message in request["messages"] if message.get("tool_calls")]


def obeys(request, *before, call=CALL, end="tool_calls", usage=()):
    if request.get("tools") and not its_calls(request):
        return streams(*before, chunk(tool_calls=[call]), chunk(end), *usage)
    text = '{"colour": "red"}' if request.get("response_format") else "It said pong."
    return streams(*before, chunk(content=text), chunk("stop"), *usage)


def thinks(request, field, tokens=1000):
    if request["max_tokens"] < tokens:
        return streams(chunk(**{field: THOUGHT}), chunk("length"))
    return obeys(request, chunk(**{field: THOUGHT[:9]}), chunk(**{field: THOUGHT[9:]}))


@provider
def openai(request):
    if "max_tokens" in request:
        return refuses("Unsupported parameter: use 'max_completion_tokens' instead.", param="max_tokens")
    if request.get("temperature", 1) != 1:
        return refuses("Only the default (1) value is supported.", param="temperature")
    if request.get("tools") and request.get("reasoning_effort") != "none":
        return refuses("Function tools with reasoning_effort are not supported in /v1/chat/completions.")
    return obeys(request, chunk(role="assistant", refusal=None))


@provider
def deepseek(request):
    if request["model"] == "deepseek-chat":
        return refuses("Model Not Exist")
    if request.get("thinking") == {"type": "disabled"}:
        return obeys(request)
    if any("reasoning_content" not in message for message in its_calls(request)):
        return refuses("The `reasoning_content` in the thinking mode must be passed back to the API.")
    return obeys(request, chunk(reasoning_content=""))


@provider
def qwen(request):
    if request.get("response_format") and "json" not in json.dumps(request["messages"]):
        return refuses("'messages' must contain the word 'json' in some form.")
    return obeys(request) if request.get("enable_thinking") is False else thinks(request, "reasoning_content")


QWEN_THROTTLE = refuses(
    "You exceeded your current quota. For details, see error-code#token-limit", 429, code="insufficient_quota"
)


@provider
def gemini(request):
    if "seed" in request:
        return responds(400, [{"error": {"message": 'Invalid JSON payload received. Unknown name "seed".'}}])
    if any(message["tool_calls"][0].get("extra_content") != SIGNATURE for message in its_calls(request)):
        return responds(400, [{"error": {"message": "Function call is missing a thought_signature."}}])
    if request["max_tokens"] < 1000:
        return streams(chunk("length"))
    call = {"id": "jm4", "type": "function", "function": CALL["function"], "extra_content": SIGNATURE}
    return obeys(request, call=call, end="stop")


def ollama(window=8192):
    def decide(request):
        if request.get("reasoning_effort") != "none":
            return thinks(request, "reasoning")
        read = min(len(json.dumps(request["messages"]).split()), window)
        return obeys(request, usage=[{"choices": [], "usage": {"prompt_tokens": read}}])

    return provider(decide)


@provider
def vllm(request):
    if request.get("chat_template_kwargs") == {"enable_thinking": False}:
        return obeys(request)
    return obeys(request, *(chunk(content=piece) for piece in (THOUGHT, THOUGHT, "</th", "ink>\n\n")))
