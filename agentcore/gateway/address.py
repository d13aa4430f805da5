"""What a provider's base URL may be, and where it may lead."""

import asyncio
import ipaddress
import re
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


class PublicOnly:
    """Keeps requests to one URL off private addresses, whatever its name resolves to."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._host = urlsplit(url).hostname
        self._resolved = self._direct = False

    async def check_name(self) -> None:
        if not self._resolved:
            found = await asyncio.get_running_loop().getaddrinfo(self._host, None)
            if any(is_private(str(address[0])) for *_, address in found):
                raise ProviderError(private_refusal(self._url))
            self._resolved = True

    async def check_connection(self, event: str, info: dict[str, Any]) -> None:
        """For httpx's `trace`. A name may resolve differently the second time; a peer cannot."""
        if event == "connection.connect_tcp.started":
            self._direct = info["host"] == self._host  # and not the operator's own proxy
        elif event == "connection.connect_tcp.complete" and self._direct:
            stream = info["return_value"]
            if is_private(stream.get_extra_info("server_addr")[0]):
                await stream.aclose()
                raise ProviderError(private_refusal(self._url))
