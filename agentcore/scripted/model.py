"""Plays a script to an agent, one reply for each request."""

from collections.abc import Callable, Collection

from agentcore.gateway.conversation import Message, Reply, Request
from agentcore.gateway.meter import Meter
from agentcore.scripted import NAME
from agentcore.scripted.binding import Skill
from agentcore.scripted.hands import Derailed, Hands, Steps, Undrivable

Script = Callable[[Hands], Steps[None]]
_NO_TOOLS = "The agent declares no tool that lists, reads or changes files."


class ScriptedModel:
    name = NAME
    meter: Meter | None = None

    def __init__(self, script: Script, step_cap: int, finish_tools: Collection[str] = ()) -> None:
        self._folder = "/work"  # where the agent works, unless its runner says otherwise
        self._script = script
        self._steps_left = step_cap
        self._finish_tools = finish_tools
        self._asked = False
        self._hands: Hands | None = None
        self._steps: Steps[None] | None = None
        self._problem: Derailed | Undrivable | None = None
        self._held: Message | None = None  # a tool call that waits for a request with tools
        self._awaited = ""

    @property
    def finished(self) -> bool:
        return self.last_words is not None and not self._held and not self._problem

    @property
    def last_words(self) -> str | None:
        """Without what the agent's way of finishing put around them."""
        return self._hands.last_words if self._hands else None

    @property
    def undrivable(self) -> str:
        if self._asked and not self._hands:
            return f"{_NO_TOOLS} Tools that only its prompt describes need a live model."
        return str(self._problem) if isinstance(self._problem, Undrivable) else ""

    @property
    def derailed(self) -> str:
        if self._held and not self._problem:
            return (
                "It stopped offering its tools, so the model could not go on. Send them each time."
            )
        return str(self._problem) if isinstance(self._problem, Derailed) else ""

    def work_in(self, folder: str) -> None:
        self._folder = folder

    async def reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        self._asked = True
        try:
            message = self._next(request)
        except (Derailed, Undrivable) as problem:
            self._problem = problem
            message = self._next(request)
        self._steps_left -= 1
        return Reply(message)

    def _next(self, request: Request) -> Message:
        # A request with no tools is a question on the side, such as for a plan or a summary.
        aside = Message(role="assistant", text="{}" if request.json_format else "Understood.")
        if self._problem:
            return Message(role="assistant", text=str(self._problem))
        answered = any(message.answers == self._awaited for message in request.messages)
        if not request.tools and (self._held or not (self._awaited and answered)):
            return aside
        message, self._held = self._held or self._advance(request), None
        if message.tool_calls and not request.tools:
            self._held = message
            return aside
        self._awaited = message.tool_calls[0].id if message.tool_calls else ""
        return message

    def _advance(self, request: Request) -> Message:
        if self._steps:
            return self._steps.send(request)
        self._hands = Hands(request, self._steps_left, self._finish_tools, self._folder)
        if not self._hands.tools.keys() - {Skill.FINISH}:
            raise Undrivable(_NO_TOOLS)
        self._steps = self._script(self._hands)
        return next(self._steps)
