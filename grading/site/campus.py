"""Settings for sign-in through the campus's OpenID Connect provider."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import environ

from agentcore.errors import InputError
from grading.addresses import is_protected


@dataclass(frozen=True)
class Campus:
    issuer: str
    name: str
    domains: list[str]

    @classmethod
    def from_environment(cls, env: environ.Env) -> Self:
        issuer = env.str("THRICE_OIDC_ISSUER", "").rstrip("/")
        if issuer and not is_protected(issuer):
            raise InputError("THRICE_OIDC_ISSUER must begin with https://")
        domains = [one.strip(" @").lower() for one in env.list("THRICE_OIDC_DOMAINS", default=[])]
        return cls(issuer, env.str("THRICE_OIDC_NAME", "") or "your campus account", domains)

    @property
    def id(self) -> str:
        """Another issuer may give the same subject to another person."""
        return f"campus-{hashlib.sha256(self.issuer.encode()).hexdigest()[:12]}"

    @property
    def form_targets(self) -> list[str]:
        parts = urlsplit(self.issuer)
        return ["https:", f"{parts.scheme}://{parts.netloc}"] if self.issuer else []

    def allauth_apps(self, env: environ.Env) -> list[dict[str, Any]]:
        if not self.issuer:
            return []
        client, secret = (env.str(f"THRICE_OIDC_CLIENT_{name}", "") for name in ("ID", "SECRET"))
        if not (client and secret):
            raise InputError(
                "THRICE_OIDC_ISSUER needs THRICE_OIDC_CLIENT_ID and THRICE_OIDC_CLIENT_SECRET."
            )
        options = {"server_url": self.issuer, "oauth_pkce_enabled": True}
        app = {"provider_id": self.id, "name": self.name, "settings": options}
        return [app | {"client_id": client, "secret": secret}]
