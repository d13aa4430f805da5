"""Serves a session over HTTP on the run's own port."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from agentcore.errors import InfraError
from agentcore.gateway.conversation import Rejection
from agentcore.gateway.dialects import DIALECTS, Chat, Dialect, Messages
from agentcore.gateway.meter import estimate_tokens
from agentcore.gateway.session import Session
from agentcore.limits import MB
from agentcore.text import printable, shorten

MOST_BODY_BYTES = 8 * MB
_MOST_CONNECTIONS = 16

# An agent that speaks broken HTTP must not fill the worker's log.
_protocol_logger = logging.Logger("agent-http", logging.CRITICAL)


class Gateway:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.stop = session.stop
        self._dialects = {name: dialect() for name, dialect in DIALECTS.items()}
        self._settled = False
        # Far more requests and connections than a working loop makes, and too few to tire us.
        self._allowance = 10 * session.limits.step_cap + 200

    @property
    def busy(self) -> bool:
        return self._session.busy

    @property
    def settled(self) -> bool:
        return self._settled and not self.busy

    @asynccontextmanager
    async def serve(self, listener: socket.socket) -> AsyncIterator[None]:
        server = web.Server(
            self._handle,
            handler_cancellation=True,
            access_log=None,
            logger=_protocol_logger,
            auto_decompress=False,
        )
        accepting = asyncio.create_task(self._accept(listener, server))
        try:
            try:
                yield
            finally:
                accepting.cancel()
                await asyncio.wait([accepting])
                for connection in server.connections:
                    if connection.transport:
                        connection.transport.abort()
            await self._session.conclude()
        finally:
            await self._session.close()

    async def _accept(self, listener: socket.socket, server: web.Server) -> None:
        loop = asyncio.get_running_loop()
        listener.setblocking(False)
        while self._spend():
            while len(server.connections) >= _MOST_CONNECTIONS:
                # Agents that make a new client for each call leave idle connections behind.
                if not self._session.busy:
                    server.connections[0].force_close()
                await asyncio.sleep(0.02)
            try:
                connection, _ = await loop.sock_accept(listener)
            except ConnectionError:
                continue
            except OSError as error:
                self._session.fault = InfraError(f"The gateway took no connection: {error}")
                self.stop.set()
                return
            with suppress(OSError):
                await loop.connect_accepted_socket(server, connection)

    def _spend(self) -> bool:
        self._allowance -= 1
        if self._allowance < 0:
            self._session.end_flood()
        return self._allowance >= 0

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.path.rstrip("/")
        named = next((one for one in self._dialects.values() if path.endswith(one.path)), None)
        spoken = Messages if "anthropic-version" in request.headers else Chat
        dialect = named or self._dialects[spoken.name]
        try:
            if not self._spend():
                raise Rejection("This run has made too many requests.")
            if request.method == "GET" and path.endswith("/models"):
                return web.json_response(dialect.write_models(self._session.model.name))
            if request.method == "POST" and path.endswith("/messages/count_tokens"):
                tokens = estimate_tokens(await self._body(request))
                return web.json_response({"input_tokens": tokens})
            if request.method == "POST" and named:
                return await self._answer(named, await self._body(request))
            asked = printable(shorten(f"{request.method} {path}", 80))
            served = ", ".join(f"/v1{one.path}" for one in DIALECTS.values())
            raise self._refused(Rejection(f"{asked} is not served here. POST to {served}.", 404))
        except Rejection as rejection:
            return web.json_response(
                dialect.write_error(rejection),
                status=rejection.status,
                headers={"x-should-retry": "false"},
            )

    async def _answer(self, dialect: Dialect, body: bytes) -> web.StreamResponse:
        asked, reply = await self._session.answer(body, dialect)
        self._settled = not reply.message.tool_calls or not self._session.unanswered()
        written = dialect.write_reply(asked, reply, self._session.model.name)
        if not asked.stream:
            return web.json_response(written)
        events = "".join(dialect.write_stream(asked, written))
        return web.Response(text=events, content_type="text/event-stream")

    async def _body(self, request: web.BaseRequest) -> bytes:
        try:
            return await request.clone(client_max_size=MOST_BODY_BYTES).read()
        except web.HTTPRequestEntityTooLarge:
            too_large = Rejection(f"The request is past {MOST_BODY_BYTES // MB} MB.")
            raise self._refused(too_large) from None

    def _refused(self, rejection: Rejection) -> Rejection:
        self._session.refuse(rejection)
        return rejection
