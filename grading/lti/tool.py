"""Thrice as the LTI library sees it: its key, a platform's registration, and calls to that."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import requests
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from django.db import transaction
from jwcrypto.jwk import JWK
from pylti1p3.contrib.django.service_connector import DjangoServiceConnector
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.registration import Registration
from pylti1p3.tool_config.dict import ToolConfDict

from agentcore.errors import InfraError
from agentcore.text import printable, shorten
from courses.sealing import seal, unseal
from grading.lti.models import Platform, ToolKey

TIMEOUT_SECONDS = 10


def _keys() -> tuple[Any, str]:
    """The private key and the public one's PEM. They are made on first use."""
    if not (found := ToolKey.objects.first()):
        new = JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None)
        with transaction.atomic():
            found = ToolKey.objects.first() or ToolKey.objects.create(sealed=seal(new.decode()))
    return _loaded(found.sealed)


@lru_cache(1)
def _loaded(sealed: str) -> tuple[Any, str]:
    """Reading a private key takes far longer than signing with it."""
    private = load_pem_private_key(unseal(sealed).encode(), None)
    return private, JWK.from_pyca(private.public_key()).export_to_pem().decode()


def key_set() -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(_keys()[1])]}


def configuration(platform: Platform) -> ToolConfDict:
    known = {
        "client_id": platform.client_id,
        "auth_login_url": platform.login_url,
        "auth_token_url": platform.token_url,
        "auth_audience": platform.audience,
        "key_set_url": platform.keys_url,
        "deployment_ids": platform.deployments,
    }
    tool, (private, public) = ToolConfDict({platform.issuer: known}), _keys()  # type: ignore[dict-item]
    tool.set_private_key(platform.issuer, private)
    tool.set_public_key(platform.issuer, public)
    return tool


def registration(platform: Platform) -> Registration:
    return configuration(platform).find_registration(platform.issuer)


class Session(requests.Session):
    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        """The library sets no timeout, and would miss a next page whose `rel` has no quotes."""
        options["timeout"] = TIMEOUT_SECONDS
        response = super().request(*arguments, **options)
        if following := response.links.get("next"):
            response.headers["Link"] = f'<{following["url"]}>; rel="next"'
        return response


class _Connector(DjangoServiceConnector):
    def _get_cache_key(self, scope_key: str) -> str:
        """The library's own key is by issuer, which every hosted Canvas shares."""
        own = self._registration
        return f"lti:{own.get_auth_token_url()}:{own.get_client_id()}:{scope_key}"


class LmsError(InfraError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(printable(shorten(message, 500)))
        self.status = status


@contextmanager
def calling(platform: Registration) -> Iterator[DjangoServiceConnector]:
    """It uses no database, so a job may call it."""
    try:
        with Session() as session:
            yield _Connector(platform, session)
    except LtiServiceException as error:
        status = error.response.status_code
        raise LmsError(f"The LMS answered {status}: {error.response.text[:300]}", status) from None
    except requests.RequestException as error:
        raise LmsError(f"The LMS could not be reached, or read ({type(error).__name__}).") from None
    except (LtiException, ValueError, KeyError, TypeError, AttributeError) as error:
        raise LmsError(f"The LMS's answer cannot be used: {error}") from None
