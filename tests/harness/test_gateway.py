"""The gateway as an agent in the sandbox meets it, with a provider behind it."""

import time

from agentcore.outcomes import Reason
from tests.support.files import WORKING
from tests.support.provider import KEY, says, solves


def test_only_known_fields_go_upstream_with_our_model_key_and_ceiling(talk, provider):
    record = talk("""
        ask(max_tokens=10**6, temperature=0.5, store=True, extra_body={"plugins": [{"id": "web"}]})
        ask(max_completion_tokens=70)
        print(os.environ)
    """)
    assert provider.requests[0] == {
        "model": "course-model",
        "messages": [{"role": "user", "content": "Hi"}],
        "max_tokens": 8192,
        "temperature": 0.5,
    }
    assert provider.requests[1]["max_tokens"] == 70
    assert set(provider.seen) == {("/v1/chat/completions", f"Bearer {KEY}")}
    assert KEY not in record.model_dump_json()
    assert record.usage() == {"steps": 2, "tool_calls": 0, "tokens_in": 20, "tokens_out": 10}


def test_other_paths_are_not_served(talk, provider):
    record = talk("print(client.models.list().data[0].id); client.files.list()")
    assert record.output.startswith("course-model\n")
    assert "GET /v1/files is not served" in record.verdict.detail
    assert provider.requests == []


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


def test_a_new_client_for_every_call_works(talk):
    code = """
        clients = [openai.OpenAI(max_retries=0) for _ in range(30)]
        for client in clients: ask()
    """
    record = talk(code, step_cap=30)
    assert (record.exit_code, record.usage()["steps"]) == (0, 30)
