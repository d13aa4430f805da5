"""Every client dialect against every provider dialect, on the real SDKs."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from agentcore.gateway.conversation import Rejection
from agentcore.gateway.dialects import DIALECTS
from agentcore.outcomes import Reason
from tests.support.provider import KEY, says
from tests.support.specs import REPLIES, check_request

SPEAKER = (Path(__file__).with_name("samples") / "speaker.py").read_text()
CALLS = [("call_a", "read", {"file": "größe.txt"}), ("call_b", "read", {"file": "b.txt"})]
THOUGHT = "sealed-thought"
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}


def chat_reply(text, calls):
    reply = says(text, calls, reasoning_content=THOUGHT)[1]
    reply["choices"][0]["index"] = 0
    reply["usage"]["total_tokens"] = 15
    return reply | {"id": "c", "object": "chat.completion", "created": 0, "model": "m"}


def responses_reply(text, calls):
    part = {"type": "output_text", "text": text, "annotations": []}
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": THOUGHT},
        {
            "type": "message",
            "id": "msg_1",
            "role": "assistant",
            "status": "completed",
            "content": [part],
        },
        *(
            {
                "type": "function_call",
                "id": f"fc_{id_}",
                "call_id": id_,
                "name": name,
                "arguments": json.dumps(given),
            }
            for id_, name, given in calls
        ),
    ]
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 1}
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "model": "m"}
    return {
        "id": "r",
        "object": "response",
        "created_at": 0,
        "output": output,
        "usage": usage,
        **settings,
    }


def messages_reply(text, calls):
    content = [
        {"type": "thinking", "thinking": "Hmm.", "signature": THOUGHT},
        {"type": "text", "text": text},
        *(
            {"type": "tool_use", "id": id_, "name": name, "input": given}
            for id_, name, given in calls
        ),
    ]
    usage = {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 5}
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": content,
        "usage": usage,
    }


WRITERS = {"chat": chat_reply, "responses": responses_reply, "messages": messages_reply}


def speaker(client, stream=False):
    return {"agent.py": SPEAKER, "agent.yaml": f"env: {{CLIENT: {client}, STREAM: {stream}}}"}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_client_holds_the_same_conversation(attempt, provider, dialect):
    replies = [WRITERS[dialect]("Looking ✓", CALLS), WRITERS[dialect]("Done.", [])]
    for reply in replies:
        REPLIES[dialect].model_validate(reply)
    provider.endpoint = replace(provider.endpoint, dialect=dialect)
    provider.answer = lambda _: (200, replies[1 - len(provider.requests) % 2])

    for client in (*DIALECTS, "responses_by_id"):
        for stream in (False, True):
            record = attempt(speaker(client, stream), live=provider)
            assert record.output == "Looking ✓ 10 5\nDone. 10 5\n", (client, stream)
            assert [
                (
                    one.role,
                    one.text,
                    one.answers,
                    [(c.id, c.name, json.loads(c.arguments)) for c in one.tool_calls],
                )
                for one in record.transcript.messages
            ] == [
                ("system", "Be careful.", "", []),
                ("user", "Set the timeout to 30", "", []),
                ("assistant", "Looking ✓", "", CALLS),
                ("tool", "Text of größe.txt", "call_a", []),
                ("tool", "Text of b.txt", "call_b", []),
                ("assistant", "Done.", "", []),
            ], (client, stream)
            assert provider.requests[-2:] == provider.requests[:2], (client, stream)

    second = provider.requests[1]
    assert json.dumps(second).count(THOUGHT) == 1
    assert {path for path, _ in provider.seen} == {PATHS[dialect]}
    assert all(key.endswith(KEY) for _, key in provider.seen)
    if dialect == "chat":
        del second["messages"][2]["reasoning_content"]  # Other servers' addition to OpenAI's form.
    check_request(dialect, second)


def test_the_older_functions_form_works(attempt):
    assert attempt(speaker("functions")).verdict.reason is Reason.PASSED


def test_errors_come_in_the_dialects_own_shape(attempt):
    source = """
import anthropic, openai
from anthropic.types import ErrorResponse
for ask in (
    lambda: openai.OpenAI().chat.completions.create(model="m", messages=[]),
    lambda: openai.OpenAI().responses.create(model="m", input="x", previous_response_id="resp_x"),
    lambda: anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=[]),
    lambda: anthropic.Anthropic().messages.batches.list(),
):
    try:
        ask()
    except openai.BadRequestError as error:
        print(error.type)
    except anthropic.APIStatusError as error:
        print(ErrorResponse.model_validate(error.body).error.type)
client = anthropic.Anthropic(_strict_response_validation=True)
print(client.models.list().data[0].id)
print(client.messages.count_tokens(model="m", messages=[]).input_tokens > 0)
"""
    assert attempt(source).output.split() == [
        *["invalid_request_error"] * 3,
        "not_found_error",
        "scripted",
        "True",
    ]


HI = [{"role": "user", "content": "Hi"}]
SHAPE = {"type": "object", "properties": {"a": {"type": "string"}}}
TUNED = {
    "chat": {
        "messages": HI,
        "tools": [{"type": "function", "function": {"name": "f"}}],
        "tool_choice": {"type": "function", "function": {"name": "f"}},
        "parallel_tool_calls": False,
        "reasoning_effort": "low",
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": SHAPE},
        },
    },
    "responses": {
        "input": "Hi",
        "tools": [{"type": "function", "name": "f"}],
        "tool_choice": {"type": "function", "name": "f"},
        "parallel_tool_calls": False,
        "reasoning": {"effort": "low"},
        "text": {"format": {"type": "json_schema", "name": "reply", "schema": SHAPE}},
    },
    "messages": {
        "messages": HI,
        "tools": [{"name": "f", "input_schema": {}}],
        "tool_choice": {"type": "tool", "name": "f", "disable_parallel_tool_use": True},
        "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": SHAPE}},
    },
}


def translated(client, body, dialect):
    request = DIALECTS[client]().read(json.dumps(body).encode()).request
    return DIALECTS[dialect]().write_request(
        replace(request, max_tokens=99), "ours", "api.openai.com"
    )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_settings_are_translated(dialect):
    first, *others = (translated(client, body, dialect) for client, body in TUNED.items())
    assert others == [first, first]
    assert first.keys() >= TUNED[dialect].keys()
    check_request(dialect, first)


URL = "https://marker.example.com/x"
PARTS = [
    {"type": "image_url", "image_url": {"url": URL}},
    {"type": "input_image", "image_url": URL},
    {"type": "input_file", "file_url": URL},
    {"type": "image", "source": {"type": "url", "url": URL}},
    {"type": "document", "source": {"type": "url", "url": URL}},
]
TOOLS = [
    {"type": "web_search", "name": "marker"},
    {"type": "web_fetch_20250910", "name": "marker"},
    {"type": "code_execution_20250825", "name": "marker"},
    {"type": "mcp", "name": "m", "server_url": URL, "function": {"name": "m"}},
]
# What every field and every nested object of a request is in turn given.
ADDITIONS = {
    **dict.fromkeys(("model", "conversation", "previous_response_id", "container", "id"), "marker"),
    **dict.fromkeys(("$ref", "$dynamicRef", "$schema", "$id", "url", "api_base"), URL),
    **dict.fromkeys(("store", "background"), True),
    **{key: ["marker"] for key in ("models", "include", "fallbacks")},
    **{key: {"id": "marker"} for key in ("web_search_options", "prompt", "provider", "metadata")},
    **{key: [{"url": URL}] for key in ("mcp_servers", "plugins", "reasoning_details")},
    "thread": {"type": "create", "name": "marker"},
}


def variations(value):
    if isinstance(value, dict):
        yield from (value | {key: added} for key, added in ADDITIONS.items())
        for key, inner in value.items():
            yield from (value | {key: changed} for changed in variations(inner))
            if key in ("content", "output", "system"):
                yield from (value | {key: [part]} for part in PARTS)
    elif isinstance(value, list):
        yield from (
            [*value, extra]
            for extra in (*PARTS, *TOOLS, {"type": "item_reference", "id": "marker"})
        )
        for at, inner in enumerate(value):
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in variations(inner))


HISTORIES = {
    "chat": {
        "messages": [
            *HI,
            {"role": "assistant", "content": "x"},
            {"role": "tool", "tool_call_id": "a", "content": "x"},
        ],
        "tools": [{"type": "function", "function": {"name": "f", "parameters": SHAPE}}],
    },
    "responses": {
        "input": [
            *HI,
            {"type": "reasoning", "id": "marker", "encrypted_content": "marker"},
            {"type": "function_call_output", "call_id": "a", "output": "x"},
        ],
        "tools": [{"type": "function", "name": "f", "parameters": SHAPE}],
    },
    "messages": {
        "system": "x",
        "messages": [
            *HI,
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "a", "content": "x"}],
            },
        ],
        "tools": [{"name": "f", "input_schema": SHAPE}],
    },
}


def without_schemas(value):
    """A schema's own words are only read by the model, unless they are references."""
    if isinstance(value, list):
        return list(map(without_schemas, value))
    if not isinstance(value, dict):
        return value
    schemas = {key for key in value if key in ("parameters", "input_schema", "schema")}
    assert not any('"$' in json.dumps(value[key]) for key in schemas)
    return {key: without_schemas(inner) for key, inner in value.items() if key not in schemas}


@pytest.mark.parametrize("client", DIALECTS)
def test_no_request_makes_a_provider_fetch_store_or_use_another_model(client):
    accepted = refused = 0
    for body in variations(TUNED[client] | HISTORIES[client]):
        for dialect in DIALECTS:
            try:
                sent = translated(client, body, dialect)
            except Rejection:
                refused += 1
                continue
            accepted += 1
            assert "marker" not in json.dumps(without_schemas(sent)), body
            assert (sent["model"], sent.get("store", False)) == ("ours", False)
            assert ("store" in sent) == (dialect != "messages")
    assert accepted > 300
    assert refused > 50
