"""A provider's trouble, whose fault it is, and a run's budget."""

import email.utils
import json
import ssl
import subprocess
import time
from dataclasses import replace
from unittest.mock import AsyncMock

import pytest

from agentcore.gateway import address, live
from agentcore.gateway.meter import Prices
from agentcore.outcomes import Reason
from tests.support.files import WORKING
from tests.support.provider import KEY, says, solves

IMPATIENT = "client = openai.OpenAI(timeout=1, max_retries=0); ask()"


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
    trouble = [(429, {}, ("Retry-After", "2"))]
    provider.answer = lambda _: trouble.pop() if trouble else says()
    assert talk(IMPATIENT).verdict.outcome == "infra_error"


def test_giving_up_on_trouble_of_its_own_making_is_no_second_try(talk, provider):
    provider.answer = lambda request: (
        (500, {}, ("Retry-After", "0.2")) if "Hi" in json.dumps(request) else says()
    )
    assert talk(IMPATIENT).verdict.outcome == "fail"


def test_a_request_too_large_for_any_rate_limit_is_the_agents(talk, provider):
    too_large = 429, {"error": "Request too large for this model"}
    provider.answer = lambda request: too_large if "Hi" in json.dumps(request) else says()
    assert talk("ask()").verdict.reason is Reason.BROKEN_LOOP


def test_a_setting_that_the_courses_model_refuses_is_dropped(talk, provider):
    provider.answer = lambda request: (400, {}) if "temperature" in request else says()
    record = talk("ask(temperature=0); ask(temperature=0, seed=1)")
    assert (record.output, record.usage()["steps"]) == ("", 2)
    assert sum("temperature" in request for request in provider.requests) == 1


@pytest.mark.parametrize("header", ["Retry-After", "retry-after-ms", "date"])
def test_retry_after_is_honoured(attempt, provider, header):
    def answer(request):
        times.append(time.time())
        waits = {"Retry-After": "1", "retry-after-ms": "1000"}
        wait = waits.get(header) or email.utils.formatdate(time.time() + 2, usegmt=True)
        return (
            solves(request)
            if times[1:]
            else (429, {}, (header.replace("date", "Retry-After"), wait))
        )

    times, provider.answer = [], answer
    assert attempt(WORKING, live=provider).verdict.reason is Reason.PASSED
    assert times[1] - times[0] >= 0.95


@pytest.mark.parametrize("tokens", [(0, 0), (-1, 5), (10, 2**70)])
def test_missing_or_absurd_usage_is_estimated(attempt, provider, tokens):
    provider.answer = lambda _: says(tokens=tokens)
    assert 50 < attempt(WORKING, live=provider).spent.tokens < 1000


@pytest.mark.parametrize("limit", [{"run_tokens": 3000}, {"run_cost": 0.03}])
def test_a_run_stays_within_its_budget(attempt, provider, limit):
    def wordy(request):
        tokens = len(json.dumps(request)) // 4, min(request["max_tokens"], 300)
        return says("word " * 200, [(f"c{len(provider.requests)}", "ls", {})], tokens)

    provider.answer = wordy
    provider.endpoint = replace(provider.endpoint, prices=Prices(10, 10))
    record = attempt(WORKING, live=provider, **limit)
    assert (record.verdict.outcome, record.verdict.reason) == ("stopped", Reason.TOKEN_LIMIT)
    assert 1500 < record.spent.tokens <= 3000


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_not_called_unless_allowed(attempt, provider, host):
    url = provider.url.replace("127.0.0.1", host)
    provider.endpoint = replace(provider.endpoint, base_url=url, may_be_private=False)
    assert "An administrator must allow it" in attempt(WORKING, live=provider).verdict.detail
    assert provider.requests == []


def test_a_name_that_turns_private_after_its_check_is_still_not_called(
    attempt, provider, monkeypatch
):
    monkeypatch.setattr("agentcore.gateway.endpoint.require_public_name", AsyncMock())
    provider.endpoint = replace(provider.endpoint, may_be_private=False)
    assert "private address" in attempt(WORKING, live=provider).verdict.detail
    assert provider.requests == []


def test_which_addresses_are_private():
    private = "10.0.0.1 100.64.0.1 169.254.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
    assert all(map(address.is_private, [*private.split(), "a.localhost"]))
    assert not any(map(address.is_private, ["192.0.32.8", "api.example.com"]))


def test_giving_up_on_a_healthy_provider_is_no_second_try(talk, provider):
    provider.answer = lambda _: time.sleep(2) or says()
    impatient = "client = openai.OpenAI(timeout=0.2, max_retries=0); ask()"
    assert talk(impatient).verdict.reason is Reason.CRASHED


def test_a_provider_that_takes_no_tool_result_fails_nobody(attempt, provider):
    provider.answer = lambda request: (
        (400, {}) if "tool_call_id" in str(request) else solves(request)
    )
    assert attempt(WORKING, live=provider).verdict.outcome == "infra_error"


def test_a_rejection_inside_a_200_is_read_as_one(talk, provider):
    too_long = 200, {"error": {"message": "Too long", "code": 400}}
    provider.answer = lambda request: too_long if "Hi" in json.dumps(request) else says()
    assert talk("ask()").verdict.reason is Reason.BROKEN_LOOP


def test_an_agent_that_goes_on_after_a_delay_gets_its_verdict(talk, provider):
    trouble = [(429, {}, ("Retry-After", "1.5"))]
    provider.answer = lambda _: trouble.pop() if trouble else says()
    code = f"try: {IMPATIENT}\nexcept Exception: client = openai.OpenAI(); ask(seed=1); exit(3)"
    assert talk(code).verdict.reason is Reason.CRASHED


@pytest.mark.parametrize(
    "fields",
    [
        "messages=[{'role': 'user', 'content': '7' * 20_000}]",
        "stop=['word ' * 10_000]",
        "response_format={'type': 'json_schema', "
        "'json_schema': {'schema': {'title': 'word ' * 10_000}}}",
    ],
    ids=["digits", "stop", "format"],
)
def test_everything_that_goes_upstream_counts_against_the_budget(talk, provider, fields):
    assert talk(f"ask({fields})", run_tokens=10_000).verdict.reason is Reason.TOKEN_LIMIT
    assert provider.requests == []


def run_live(thrice, url, **environment):
    arguments = (
        "run",
        "agent.py",
        "tasks",
        "--trials",
        1,
        "--json",
        "--model",
        "m",
        "--base-url",
        url,
    )
    return json.loads(thrice(*arguments, **environment).stdout)["runs_passed"]


def test_a_provider_over_tls(thrice, attempt, provider, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    provider.socket = context.wrap_socket(provider.socket, server_side=True)
    url = provider.url.replace("http:", "https:")
    provider.endpoint = replace(provider.endpoint, base_url=url)
    assert "CERTIFICATE_VERIFY_FAILED" in attempt(WORKING, live=provider).verdict.detail
    assert run_live(thrice, url, SSL_CERT_FILE=str(certificate)) == 1


def test_calls_go_through_the_operators_proxy(thrice, provider):
    proxy = {"http_proxy": provider.url.removesuffix("/v1"), "no_proxy": ""}
    assert run_live(thrice, f"http://localhost:{provider.server_port}/far", **proxy) == 1
    assert provider.seen[0][0].startswith("http://localhost:")
