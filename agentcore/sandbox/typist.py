"""Types a program's standard input."""

import asyncio

from agentcore.sandbox.job import Job

# A program with no reason to expect more is given its last line after this long in any case.
_PATIENCE = 2.0


class Typist:
    """Holds the last line back until the program waits for it.

    Node's readline drops a line that comes while no question is open, and closes at end of input.
    """

    def __init__(self, pipe: asyncio.WriteTransport, job: Job) -> None:
        self._pipe = pipe
        self._job = job
        pipe.write(job.stdin)
        self.notice_idle(0)

    def notice_idle(self, seconds: float) -> None:
        """`seconds` is how long the program has now been doing nothing."""
        job = self._job
        at_prompt = seconds > (0 if job.service and job.service.settled else _PATIENCE)
        if not self._pipe.is_closing() and (at_prompt or not job.last_input):
            self._pipe.write(job.last_input)
            self._pipe.close()

    def close(self) -> None:
        if not self._pipe.is_closing() or self._pipe.get_write_buffer_size():
            self._pipe.abort()
