from django.apps import apps

from courses.models import Provider
from tests.support.pages import words
from tests.support.provider import KEY

FIELDS = {
    "base_url": "https://models.example.com/v1",
    "model": "small",
    "key": KEY,
    "dialect": "chat",
    "concurrency": 8,
}


def test_a_key_is_encrypted_and_never_shown_again(cast, course):
    pages = [cast.instructor.post("new-provider", course.pk, **FIELDS)]
    provider = Provider.objects.get()
    pages += [
        cast.instructor.get("provider", course.pk, provider.pk),
        cast.instructor.get("activity", course.pk),
        cast.instructor.post("new-provider", course.pk, **FIELDS | {"base_url": "nonsense"}),
    ]
    assert provider.endpoint("m").key == KEY
    assert not any(KEY in page.text or provider.sealed_key in page.text for page in pages)
    assert KEY not in str(
        [list(one.objects.values()) for one in apps.get_models() if hasattr(one, "objects")]
    )


def test_a_new_url_erases_the_key_and_a_new_model_keeps_it(cast, course):
    cast.instructor.post("new-provider", course.pk, **FIELDS)

    def key_after(**changes):
        pk = Provider.objects.get().pk
        cast.instructor.post("provider", course.pk, pk, **FIELDS | {"key": ""} | changes)
        return Provider.objects.get().endpoint("m").key

    assert key_after(model="large") == KEY
    assert key_after(base_url="https://other.example.com/v1") == ""
    assert key_after(key="new") == "new"


def test_a_url_may_not_carry_a_secret(cast, course):
    for url in ("https://me:secret@example.com/v1", "https://example.com/v1?key=secret"):
        page = cast.instructor.post("new-provider", course.pk, **FIELDS | {"base_url": url})
        assert "Give the key by itself" in page.text
    assert not Provider.objects.exists()


def test_only_an_administrator_allows_a_private_address(cast, course, provider, work):
    def test_it():
        cast.instructor.post("test-provider", course.pk, Provider.objects.get().pk)
        work()
        return words(cast.instructor.get("providers", course.pk))

    fields = FIELDS | {"base_url": provider.url}
    assert (
        "An administrator must allow it"
        in cast.instructor.post("new-provider", course.pk, **fields).text
    )
    cast.administrator.post("private-addresses", url=provider.url)
    cast.instructor.post("new-provider", course.pk, **fields)
    assert "30 tokens ✓ reached It answered, and called the tool" in test_it()
    cast.administrator.post("private-addresses", forbid=provider.url.removesuffix("/v1"))
    assert "is a private address" in test_it()
    assert len(provider.requests) == 2


def test_a_failed_test_shows_its_cause_without_the_key(cast, course, draft, provider, work):
    provider.answer = lambda _: (401, {"error": f"{KEY} is wrong"})
    cast.instructor.post("test-provider", course.pk, draft(live=provider).provider_id)
    work()
    assert 'answered 401: {"error": "[key] is wrong"}' in words(
        cast.instructor.get("providers", course.pk)
    )
