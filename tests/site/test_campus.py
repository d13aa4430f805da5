"""OpenID Connect, against a real provider on loopback."""

import environ
import httpx
import pytest
from django.test import Client
from oidc_provider_mock import run_server_in_thread

from agentcore.errors import InputError
from courses.models import User
from grading.site.campus import Campus
from tests.support.pages import words


@pytest.fixture(scope="module")
def issuer():
    with run_server_in_thread() as server:
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def configure(settings, monkeypatch, issuer):
    def configure(**variables):
        usual = {"ISSUER": issuer, "CLIENT_ID": "thrice", "CLIENT_SECRET": "s", "NAME": "Campus"}
        for name, value in (usual | variables).items():
            monkeypatch.setenv(f"THRICE_OIDC_{name}", value)
        settings.CAMPUS = Campus.from_environment(env := environ.Env())
        settings.SOCIALACCOUNT_PROVIDERS = {
            "openid_connect": {"APPS": settings.CAMPUS.allauth_apps(env)}
        }

    monkeypatch.setattr(Campus, "id", settings.CAMPUS.id)  # The URLs were made with it.
    configure()
    return configure


@pytest.fixture
def sign_in(configure, issuer, cast):
    def sign_in(subject, browser=None, process="login", **claims):
        browser = browser or Client()
        claims = {"email": f"{subject}@example.edu", "email_verified": True} | claims
        given = {name: value for name, value in claims.items() if value is not None}
        httpx.put(f"{issuer}/users/{subject}", json=given, verify=False).raise_for_status()
        there = browser.post("/sign-in/campus/", {"process": process}).url
        assert "code_challenge" in there
        back = httpx.post(there, data={"sub": subject}, verify=False).headers["location"]
        page = browser.get(back, follow=True)
        return getattr(page.wsgi_request.user, "email", None), words(page)

    return sign_in


def test_a_verified_address_needs_no_invitation_link(sign_in, cast, course):
    cast.instructor.enrol(course, people="ada@example.edu", role="ta")
    who, page = sign_in("ada", name="Ada Sample", email="Ada@Example.edu")
    assert who == "ada@example.edu"
    assert "Ada Sample" in page
    assert "Agents TA" in page
    assert sign_in("ada", email="renamed@example.edu")[0] == "ada@example.edu"
    assert "no course yet" in sign_in("stranger")[1]


def test_an_address_that_nobody_vouches_for_opens_nothing(sign_in, configure):
    people = User.objects.count()
    for claims in ({"email_verified": False}, {"email_verified": None}, {"email": None}):
        who, page = sign_in("ada", **claims)
        assert (who, "no verified address" in page) == (None, True)
    configure(DOMAINS="example.edu, alumni.example.edu")
    assert sign_in("ada", email="ada@elsewhere.example")[0] is None
    assert sign_in("ada", email_verified=False)[0] is None
    assert User.objects.count() == people
    assert sign_in("ada", email_verified=None)[0] == "ada@example.edu"


def test_an_account_that_has_joined_is_linked_only_by_its_owner(sign_in, cast):
    who, page = sign_in("student")
    assert (who, "has an account here already" in page) == (None, True)
    assert (
        "You can now sign in with Campus" in sign_in("student", cast.student.client, "connect")[1]
    )
    assert sign_in("student")[0] == "student@example.edu"
    who, page = sign_in("student", cast.ta.client, "connect")
    assert (who, "belongs to another account" in page) == ("ta@example.edu", True)


def test_a_provider_that_is_off_refusing_or_misconfigured_is_explained(configure, client, db):
    forged = client.get("/sign-in/campus/callback/", {"code": "x", "state": "y"}, follow=True)
    assert "did not finish" in forged.text
    with run_server_in_thread() as gone:
        configure(ISSUER=f"http://localhost:{gone.server_port}")
    gone.server_close()
    assert "cannot be reached" in client.post("/sign-in/campus/", follow=True).text
    with pytest.raises(InputError, match="must begin with https"):
        configure(ISSUER="http://login.example.edu")
    with pytest.raises(InputError, match="CLIENT_SECRET"):
        configure(CLIENT_SECRET="")
