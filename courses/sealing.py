"""Secrets that the site must be able to read again."""

from cryptography.fernet import Fernet
from django.conf import settings


def seal(secret: str) -> str:
    return secret and Fernet(settings.ENCRYPTION_KEY).encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    return sealed and Fernet(settings.ENCRYPTION_KEY).decrypt(sealed).decode()
