from urllib.parse import urlsplit


def is_protected(url: str) -> bool:
    """Whether a secret may be sent there: over HTTPS, or without leaving this machine."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    return is_local or (parts.scheme == "https" and bool(parts.hostname))
