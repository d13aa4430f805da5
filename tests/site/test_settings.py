import stat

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
