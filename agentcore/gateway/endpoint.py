"""One HTTP call to a provider."""

import asyncio
import email.utils
import json
import re
import ssl
import time
import urllib.request
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from agentcore.gateway.address import public_socket, require_public_name
from agentcore.gateway.conversation import Rejection, Reply, Request
from agentcore.gateway.dialects import DIALECTS
from agentcore.gateway.meter import Meter, Prices, estimate_tokens
from agentcore.text import printable, shorten

_PASSING_TROUBLE = (408, 409, 429)
_ABSURD = 100_000_000  # tokens in one call


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    key: str = field(repr=False)
    dialect: str = "chat"
    prices: Prices = field(default_factory=Prices)
    may_be_private: bool = False


class Failure(Exception):
    def __init__(self, message: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def lasting(self) -> bool:
        """Whether sending the same again is of no use."""
        # OpenAI answers 429 to a request that could never fit its rate limit.
        passing = self.status in _PASSING_TROUBLE and "Request too large" not in str(self)
        return 300 <= self.status < 500 and not passing


class Client:
    """Connections to providers, kept between calls. aiohttp takes a fifth of httpx's CPU a call."""

    def __init__(self) -> None:
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    def session(self, public_only: bool) -> aiohttp.ClientSession:
        if public_only not in self._sessions:
            guard = public_socket if public_only else None
            self._sessions[public_only] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4, socket_factory=guard),
                timeout=aiohttp.ClientTimeout(sock_connect=20),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._sessions[public_only]

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()


def open_client() -> aclosing[Client]:
    return aclosing(Client())


@cache
def _tls() -> ssl.SSLContext:
    """With certifi's roots unless the environment names others, since some Pythons have none."""
    import httpx

    return httpx.create_ssl_context()


@lru_cache(64)
def _proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class Connection:
    def __init__(self, client: Client, endpoint: Endpoint) -> None:
        self.meter = Meter(endpoint.prices)
        self._client = client
        self._endpoint = endpoint
        self._dialect = DIALECTS[endpoint.dialect]()
        self._url = self._dialect.url(endpoint.base_url)
        self._name_is_checked = endpoint.may_be_private

    async def _post(self, body: bytes) -> tuple[aiohttp.ClientResponse, bytes]:
        if not self._name_is_checked:
            await require_public_name(self._endpoint.base_url)
            self._name_is_checked = True
        # The operator's own proxy may well be private.
        proxy = _proxy_for(self._url)
        async with self._client.session(not (self._endpoint.may_be_private or proxy)).post(
            self._url,
            data=body,
            headers={
                "Content-Type": "application/json",
                **self._dialect.headers(self._endpoint.key),
            },
            allow_redirects=False,
            proxy=proxy,
            ssl=_tls() if self._url.lower().startswith("https:") else True,
        ) as response:
            return response, await response.read()

    async def send(self, request: Request) -> Reply:
        asked = estimate_tokens(sent := self._body(request))
        try:
            response, content = await self._post(sent)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # An error's text may quote the proxy's address, with its password.
            told = re.sub(r"//[^/\s]*@", "//", str(error))
            cause = self._scrubbed(told) or type(error).__name__
            raise Failure(f"The provider could not be reached: {cause}") from None
        except asyncio.CancelledError:
            # The provider may well finish a call that nobody waits for, and charge for it.
            self.meter.add(asked, request.max_tokens or 0)
            raise
        text = content[:100_000].decode(errors="replace")
        if response.status != 200:
            raise Failure(
                f"The provider answered {response.status}: {self._scrubbed(text)}",
                response.status,
                _retry_after(response.headers),
            )
        try:
            reply = self._dialect.read_reply(content)
        except ValueError:
            # Some routers answer 200, and give the real status in the body.
            inner = re.search(
                r'"error"\s*:.{0,1000}?"code"\s*:\s*([45]\d\d)\b', text[:2000], re.DOTALL
            )
            problem = f"was not in {self._dialect.title}: {self._scrubbed(text)}"
            raise Failure(
                f"The provider's answer {problem}", int(inner[1]) if inner else 0
            ) from None
        if not (0 < reply.tokens_in < _ABSURD and 0 <= reply.tokens_out < _ABSURD):
            # A provider that reports no usage must not make budgets endless.
            said = estimate_tokens(reply.message.model_dump_json(exclude_defaults=True).encode())
            reply = replace(reply, tokens_in=asked, tokens_out=said)
        self.meter.add(reply.tokens_in, reply.tokens_out)
        return reply

    def _body(self, request: Request) -> bytes:
        host = urlsplit(self._url).hostname or ""
        try:
            written = self._dialect.write_request(request, self._endpoint.model, host)
            options: dict[str, Any] = {"separators": (",", ":"), "allow_nan": False}
            return json.dumps(written, ensure_ascii=False, **options).encode()
        except (ValueError, RecursionError):
            raise Rejection("The request holds a value that is not valid JSON.") from None

    def _scrubbed(self, text: str) -> str:
        if key := self._endpoint.key:
            # Providers also quote a key with its middle starred out.
            text = re.sub(r"[\w-]+\*{3,}[\w-]*", "[key]", text.replace(key, "[key]")[:1000])
        return printable(shorten(text.strip(), 500))


def _retry_after(headers: Mapping[str, str]) -> float:
    """In seconds. It may be given as seconds, as a date or, by OpenAI, as milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    moment = email.utils.parsedate_tz(headers.get("retry-after"))
    return email.utils.mktime_tz(moment) - time.time() if moment else 0
