"""Personal tokens. One can do through the API what its owner can do on the pages."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agentcore.errors import InputError
from courses.accounts.models import Token, User
from courses.auditlog.actions import record

MOST_TOKENS = 20
_NOTED_EVERY = timedelta(hours=1)  # so that reading is seldom a write


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def issue_token(*, actor: User, name: str) -> str:
    if actor.tokens.count() >= MOST_TOKENS:
        raise InputError(f"You have {MOST_TOKENS} tokens, which is the limit. Revoke one first.")
    secret = f"thrice_{secrets.token_hex(24)}"
    token = actor.tokens.create(name=name, digest=_digest(secret))
    record("made the token", token, actor=actor, course=None)
    return secret


@transaction.atomic
def revoke_token(token: Token, *, actor: User) -> None:
    record("revoked the token", token, actor=actor, course=None)
    token.delete()


def owner_of(secret: str) -> User | None:
    if not (token := Token.objects.select_related("user").filter(digest=_digest(secret)).first()):
        return None
    now = timezone.now()
    if not token.used_at or token.used_at < now - _NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token.user
