import textwrap

import pytest

from tests.support.provider import says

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
