"""The gateway as an agent in the sandbox meets it, with a provider behind it."""

import json
import textwrap
import time

import pytest

from agentcore.gateway import live
from agentcore.outcomes import Reason
from tests.support.files import WORKING
from tests.support.provider import KEY, says, solves

CLIENT = """
import json, os, openai
client = openai.OpenAI()
HI = [{"role": "user", "content": "Hi"}]
def ask(**fields):
    try:
        return client.chat.completions.create(**{"model": "mine", "messages": HI} | fields)
    except openai.APIStatusError as error:
        print(error.status_code, error.response.headers["x-should-retry"], error.body["message"])
"""


@pytest.fixture
def talk(attempt, provider):
    provider.answer = lambda _: says()
    return lambda code, **limits: attempt(CLIENT + textwrap.dedent(code), live=provider, **limits)


def test_only_known_fields_go_upstream_with_our_model_key_and_ceiling(talk, provider):
    record = talk("""
        ask(max_tokens=10**6, temperature=0.5, store=True, extra_body={"plugins": [{"id": "web"}]})
        ask(max_completion_tokens=7)
        print(os.environ)
    """)
    assert provider.requests[0] == {
        "model": "course-model",
        "messages": [{"role": "user", "content": "Hi"}],
        "max_tokens": 8192,
        "temperature": 0.5,
    }
    assert provider.requests[1]["max_tokens"] == 7
    assert set(provider.seen) == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert KEY not in record.model_dump_json()
    assert record.usage() == {"steps": 2, "tool_calls": 0, "tokens_in": 20, "tokens_out": 10}


@pytest.mark.parametrize(
    "fields",
    [
        {"web_search_options": {}},
        {"tools": [{"type": "web_search"}]},
        {"n": 2},
        {"messages": []},
        {"messages": [{"role": "tool", "tool_call_id": "x", "content": ""}]},
        {
            "messages": [
                {
                    "role": "user",
                    "content": [{"type": "image_url", "image_url": {"url": "https://example.com"}}],
                }
            ]
        },
    ],
)
def test_what_must_not_go_upstream_is_refused(talk, provider, fields):
    record = talk(f"ask(**{fields!r})")
    assert record.output.startswith("400 false ")
    assert (provider.requests, record.verdict.reason) == ([], Reason.BROKEN_LOOP)


def test_other_paths_are_not_served(talk, provider):
    record = talk("print(client.models.list().data[0].id); client.files.list()")
    assert record.output.startswith("course-model\n")
    assert "GET /v1/files is not served" in record.verdict.detail
    assert provider.requests == []


def test_plain_and_streamed_replies_agree_and_fit_the_sdks_types(talk, provider):
    provider.answer = lambda _: says("Zwei ✓", [("a", "read", {"n": 1}), ("b", "read", {"n": 2})])
    record = talk("""
        client = openai.OpenAI(_strict_response_validation=True)
        options = {"model": "m", "messages": HI, "stream_options": {"include_usage": True}}
        with client.chat.completions.stream(**options) as stream:
            replies = [stream.get_final_completion(), ask()]
        for reply in replies:
            (choice,) = reply.choices
            calls = choice.message.tool_calls
            calls = [(call.id, call.function.name, call.function.arguments) for call in calls]
            print([choice.message.content, calls, choice.finish_reason, reply.usage.total_tokens])
    """)
    calls = [("a", "read", '{"n": 1}'), ("b", "read", '{"n": 2}')]
    assert record.output.splitlines() == [str(["Zwei ✓", calls, "tool_calls", 15])] * 2
    assert not any("stream" in request for request in provider.requests)


def test_reasoning_passes_through_both_ways(talk, provider):
    provider.answer = lambda _: says(reasoning_content="Hmm.")
    talk("ask(messages=[*HI, ask().choices[0].message, *HI])")
    assert provider.requests[1]["messages"][1]["reasoning_content"] == "Hmm."


def test_calls_made_at_once_cannot_outrun_the_step_cap(talk, provider):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        list(ThreadPoolExecutor(8).map(lambda seed: ask(seed=seed), range(8)))
    """
    record = talk(code, step_cap=3)
    assert (len(provider.requests), record.verdict.reason) == (3, Reason.STEP_CAP)
    assert record.output.count("The step cap of 3") == 5


def test_a_resend_joins_the_pending_call(talk, provider):
    provider.answer = lambda _: time.sleep(1.5) or says()
    record = talk(
        "client = openai.OpenAI(timeout=0.3, max_retries=8); print(ask().usage.total_tokens)"
    )
    assert (record.output, len(provider.requests), record.usage()["steps"]) == ("15\n", 1, 1)


def test_waiting_for_the_provider_is_not_the_agents_time(attempt, provider):
    provider.answer = lambda request: time.sleep(1.2) or solves(request)
    assert attempt(WORKING, live=provider, time_limit=1).verdict.reason is Reason.PASSED


def test_passing_trouble_is_retried_out_of_the_agents_sight(attempt, provider):
    trouble = [(429, {}, ("Retry-After", "0.01")), (500, {}), None, (200, {"oops": 1}), (503, {})]
    provider.answer = lambda request: trouble.pop() if trouble else solves(request)
    record = attempt(WORKING, live=provider)
    assert (record.verdict.reason, record.usage()["steps"]) == (Reason.PASSED, 2)


def test_one_stray_refusal_is_not_blamed_on_the_agent(attempt, provider):
    trouble = [(400, {})]
    provider.answer = lambda request: trouble.pop() if trouble else solves(request)
    assert attempt(WORKING, live=provider).verdict.reason is Reason.PASSED


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 503])
def test_a_provider_that_refuses_everything_voids_the_attempt(attempt, provider, status):
    provider.answer = lambda _: (status, {"error": f"Bad key {KEY}, that is sk-cou****6789"})
    record = attempt(WORKING, live=provider)
    assert record.verdict.outcome == "infra_error"
    assert f"answered {status}" in record.verdict.detail
    assert "6789" not in record.model_dump_json()


@pytest.mark.parametrize("status", [400, 403, 413, 500])
def test_a_request_that_only_the_agent_gets_refused_is_its_own_fault(attempt, provider, status):
    provider.answer = lambda request: (
        (status, {"error": f"No. {KEY}"}) if "timeout" in json.dumps(request) else says()
    )
    record = attempt(WORKING, live=provider)
    assert (record.verdict.outcome, record.verdict.reason) == ("fail", Reason.BROKEN_LOOP)
    assert KEY not in record.model_dump_json()


def test_redirects_are_not_followed(attempt, provider):
    provider.answer = lambda _: (307, {}, ("Location", f"{provider.url}/elsewhere"))
    assert attempt(WORKING, live=provider).verdict.outcome == "infra_error"
    assert len(provider.requests) == 1


def test_a_call_held_too_long_voids_the_attempt(attempt, provider, monkeypatch):
    monkeypatch.setattr(live, "HOLD_SECONDS", 0.2)
    provider.answer = lambda _: time.sleep(2)
    assert "no answer in 0.2 seconds" in attempt(WORKING, live=provider).verdict.detail


def test_giving_up_during_our_backoff_voids_the_attempt(talk, provider):
    provider.answer = lambda _: (429, {}, ("Retry-After", "30"))
    impatient = "client = openai.OpenAI(timeout=1.5, max_retries=0); ask()"
    assert talk(impatient).verdict.outcome == "infra_error"


def test_giving_up_on_a_healthy_provider_is_no_second_try(talk, provider):
    provider.answer = lambda _: time.sleep(2) or says()
    impatient = "client = openai.OpenAI(timeout=0.2, max_retries=0); ask()"
    assert talk(impatient).verdict.reason is Reason.CRASHED


def test_a_new_client_for_every_call_works(talk):
    code = """
        clients = [openai.OpenAI(max_retries=0) for _ in range(30)]
        for client in clients: ask()
    """
    record = talk(code, step_cap=30)
    assert (record.exit_code, record.usage()["steps"]) == (0, 30)
