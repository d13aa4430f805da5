import os
import stat
import subprocess
import sys

from django.conf import settings
from django.core.management import call_command


def test_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_defaults_are_safe(db, client):
    assert not settings.DEBUG
    assert len(settings.SECRET_KEY) >= 50
    assert client.get("/sign-in/", headers={"host": "elsewhere.example"}).status_code == 400
    assert "no-store" in client.get("/sign-in/")["Cache-Control"]
    for path in settings.DATA.iterdir():
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_site_on_https_passes_djangos_deployment_checks():
    environment = os.environ | {"THRICE_URL": "https://thrice.example.edu"}
    environment["DJANGO_SETTINGS_MODULE"] = "grading.site.settings"
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    said = subprocess.check_output(command, env=environment, text=True)
    assert said == "System check identified no issues (0 silenced).\n"


def test_only_a_request_that_the_proxy_calls_plain_is_sent_to_https(db, client, settings):
    settings.SECURE_SSL_REDIRECT = True
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    assert client.get("/sign-in/", headers={"X-Forwarded-Proto": "http"}).status_code == 301
    assert client.get("/sign-in/").status_code == 200
