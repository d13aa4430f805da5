"""What a provider's base URL may be, and where it may lead."""

import asyncio
import ipaddress
import re
import socket
from typing import Any
from urllib.parse import urlsplit

from agentcore.errors import ProviderError

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def address_problem(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-\[\]-~]+", url):
        return "The base URL must look like https://api.example.com/v1."
    # A URL is shown and logged, so it is no place for a secret.
    if re.search("[@?#]", url):
        return "The base URL must not hold a password or a query. Give the key by itself."
    return None


def origin(url: str) -> str:
    parts = urlsplit(url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    return f"{parts.scheme}://{host}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def is_private(host: str) -> bool:
    """Whether an address is off the public internet. Of names, only `localhost` is known to be."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    if isinstance(address, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or carried or address
    return not address.is_global or address.is_multicast


def private_refusal(url: str) -> str:
    return f"{origin(url)} is a private address. An administrator must allow it first."


async def require_public_name(url: str) -> None:
    found = await asyncio.get_running_loop().getaddrinfo(urlsplit(url).hostname, None)
    if any(is_private(str(address[0])) for *_, address in found):
        raise ProviderError(private_refusal(url))


def public_socket(found: tuple[int, int, int, str, tuple[Any, ...]]) -> socket.socket:
    """A name may resolve differently the second time. The address to connect to cannot."""
    if is_private(host := found[4][0]):
        raise ProviderError(f"{host} is a private address. An administrator must allow it first.")
    return socket.socket(*found[:3])
