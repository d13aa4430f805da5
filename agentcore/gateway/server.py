"""Serves a session over HTTP on the run's own port."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from agentcore.gateway import chat
from agentcore.gateway.conversation import Rejection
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
        # Far more requests and connections than a working loop makes, and too few to tire us.
        self._allowance = 10 * session.limits.step_cap + 200

    @property
    def busy(self) -> bool:
        return self._session.busy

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
            yield
        finally:
            accepting.cancel()
            await asyncio.wait([accepting])
            for connection in server.connections:
                if connection.transport:
                    connection.transport.abort()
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
                self._session.fault = f"The gateway could not take a connection: {error}"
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
        model = self._session.model.name
        try:
            if not self._spend():
                raise Rejection("This run has made too many requests.")
            if request.method == "GET" and request.path.endswith("/models"):
                return web.json_response(chat.write_models(model))
            asked, reply = await self._session.answer(await self._body(request), chat.read_request)
        except Rejection as rejection:
            return web.json_response(
                chat.write_error(str(rejection)),
                status=rejection.status,
                headers={"x-should-retry": "false"},
            )
        if not asked.stream:
            return web.json_response(chat.write_reply(reply, model))
        events = "".join(chat.write_stream(reply, model, asked.stream_usage))
        return web.Response(text=events, content_type="text/event-stream")

    async def _body(self, request: web.BaseRequest) -> bytes:
        if request.method == "POST" and request.path.rstrip("/").endswith(chat.PATH):
            try:
                return await request.clone(client_max_size=MOST_BODY_BYTES).read()
            except web.HTTPRequestEntityTooLarge:
                rejection = Rejection(f"The request is past {MOST_BODY_BYTES // MB} MB.", 413)
        else:
            asked = printable(shorten(f"{request.method} {request.path}", 80))
            rejection = Rejection(f"{asked} is not served here. Use POST /v1{chat.PATH}.", 404)
        self._session.refuse(rejection)
        raise rejection
