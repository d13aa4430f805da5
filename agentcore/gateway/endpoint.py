"""One HTTP call to a provider."""

import asyncio
import email.utils
import re
import time
from dataclasses import dataclass, field, replace

import httpx

from agentcore.gateway.address import PublicOnly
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


def open_client() -> httpx.AsyncClient:
    return httpx.AsyncClient(
        follow_redirects=False,
        timeout=httpx.Timeout(None, connect=20),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=8),
    )


class Connection:
    def __init__(self, client: httpx.AsyncClient, endpoint: Endpoint) -> None:
        self.meter = Meter(endpoint.prices)
        self._client = client
        self._endpoint = endpoint
        self._dialect = DIALECTS[endpoint.dialect]()
        self._url = httpx.URL(self._dialect.url(endpoint.base_url))
        self._guard = None if endpoint.may_be_private else PublicOnly(endpoint.base_url)

    async def send(self, request: Request) -> Reply:
        sent = self._build(request)
        asked = estimate_tokens(sent.content)
        try:
            if self._guard:
                await self._guard.check_name()
            response = await self._client.send(sent)
        except (httpx.HTTPError, OSError) as error:
            cause = self._scrubbed(str(error)) or type(error).__name__
            raise Failure(f"The provider could not be reached: {cause}") from None
        except asyncio.CancelledError:
            # The provider may well finish a call that nobody waits for, and charge for it.
            self.meter.add(asked, request.max_tokens or 0)
            raise
        if response.status_code != 200:
            raise Failure(
                f"The provider answered {response.status_code}: {self._scrubbed(response.text)}",
                response.status_code,
                _retry_after(response.headers),
            )
        try:
            reply = self._dialect.read_reply(response.content)
        except ValueError:
            # Some routers answer 200, and give the real status in the body.
            inner = re.search(
                r'"error"\s*:.{0,1000}?"code"\s*:\s*([45]\d\d)\b', response.text[:2000], re.DOTALL
            )
            problem = f"was not in {self._dialect.title}: {self._scrubbed(response.text)}"
            raise Failure(
                f"The provider's answer {problem}", int(inner[1]) if inner else 0
            ) from None
        if not (0 < reply.tokens_in < _ABSURD and 0 <= reply.tokens_out < _ABSURD):
            # A provider that reports no usage must not make budgets endless.
            said = estimate_tokens(reply.message.model_dump_json(exclude_defaults=True).encode())
            reply = replace(reply, tokens_in=asked, tokens_out=said)
        self.meter.add(reply.tokens_in, reply.tokens_out)
        return reply

    def _build(self, request: Request) -> httpx.Request:
        try:
            return self._client.build_request(
                "POST",
                self._url,
                json=self._dialect.write_request(request, self._endpoint.model, self._url.host),
                headers=self._dialect.headers(self._endpoint.key),
                extensions={"trace": self._guard.check_connection} if self._guard else {},
            )
        except (ValueError, RecursionError):
            raise Rejection("The request holds a value that is not valid JSON.") from None

    def _scrubbed(self, text: str) -> str:
        if key := self._endpoint.key:
            # Providers also quote a key with its middle starred out.
            text = re.sub(r"[\w-]+\*{3,}[\w-]*", "[key]", text.replace(key, "[key]")[:1000])
        return printable(shorten(text.strip(), 500))


def _retry_after(headers: httpx.Headers) -> float:
    """In seconds. It may be given as seconds, as a date or, by OpenAI, as milliseconds."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    moment = email.utils.parsedate_tz(headers.get("retry-after"))
    return email.utils.mktime_tz(moment) - time.time() if moment else 0
