from django.db import connection

from courses.models import Provider
from tests.support.provider import KEY

FIELDS = {"base_url": "https://models.example.com/v1", "model": "small", "key": KEY}


def test_a_key_is_encrypted_and_never_shown_again(cast, course):
    pages = [cast.instructor.post("providers", course.pk, **FIELDS)]
    provider = Provider.objects.get()
    pages += [
        cast.instructor.get("provider", course.pk, provider.pk),
        cast.instructor.get("activity", course.pk),
        cast.instructor.post("providers", course.pk, **FIELDS | {"base_url": "nonsense"}),
    ]
    assert provider.open_key() == KEY
    assert not any(KEY in page.text or provider.sealed_key in page.text for page in pages)
    assert KEY not in "".join(connection.connection.iterdump())


def test_a_new_url_erases_the_key_and_a_new_model_keeps_it(cast, course):
    cast.instructor.post("providers", course.pk, **FIELDS)

    def key_after(**changes):
        pk = Provider.objects.get().pk
        cast.instructor.post("provider", course.pk, pk, **FIELDS | {"key": ""} | changes)
        return Provider.objects.get().open_key()

    assert key_after(model="large") == KEY
    assert key_after(base_url="https://other.example.com/v1") == ""
    assert key_after(key="new") == "new"


def test_a_url_may_not_carry_a_secret(cast, course):
    for url in ("https://me:secret@example.com/v1", "https://example.com/v1?key=secret"):
        page = cast.instructor.post("providers", course.pk, **FIELDS | {"base_url": url})
        assert "Give the key by itself" in page.text
    assert not Provider.objects.exists()
