"""The ways of talking to a model. Each is read into, and written from, the one conversation model.

A request is rebuilt from the fields that a dialect names, so nothing else can travel upstream.
"""

from agentcore.gateway.dialects.base import Asked, Dialect
from agentcore.gateway.dialects.chat import Chat
from agentcore.gateway.dialects.messages import Messages
from agentcore.gateway.dialects.responses import Responses

DIALECTS: dict[str, type[Dialect]] = {one.name: one for one in (Chat, Responses, Messages)}

__all__ = ["DIALECTS", "Asked", "Chat", "Dialect", "Messages", "Responses"]
