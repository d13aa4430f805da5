"""What a provider's base URL may be."""

import re
from urllib.parse import urlsplit


def address_problem(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-~]+", url):
        return "The base URL must look like https://api.example.com/v1."
    # A URL is shown and logged, so it is no place for a secret.
    if re.search("[@?#]", url):
        return "The base URL must not hold a password or a query. Give the key by itself."
    return None
