"""Counts what a run spends at its provider, and how much its budget has left."""

import math
import string
from dataclasses import dataclass

from pydantic import BaseModel

from agentcore.limits import RunLimits

MILLION = 1_000_000
_WORDY = f"{string.ascii_letters} ".encode()


class Spent(BaseModel, frozen=True):
    tokens_in: int = 0
    tokens_out: int = 0

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out


@dataclass(frozen=True)
class Prices:
    """Dollars for a million tokens, which is millionths of a dollar for one."""

    per_input: float = 0
    per_output: float = 0

    def microdollars(self, spent: Spent) -> int:
        return round(spent.tokens_in * self.per_input + spent.tokens_out * self.per_output)

    def most_microdollars(self, limits: RunLimits) -> int:
        """The most that a run within `limits` can cost."""
        out = min(limits.run_tokens, limits.step_cap * limits.call_tokens)
        mixes = (Spent(tokens_in=limits.run_tokens - n, tokens_out=n) for n in (0, out))
        by_tokens = max(map(self.microdollars, mixes))
        return min(by_tokens, round(limits.run_cost * MILLION)) if limits.run_cost else by_tokens


def estimate_tokens(text: bytes) -> int:
    """Errs high: words run near four letters to a token, and any other byte may be one."""
    dense = len(text.translate(None, _WORDY))
    return dense + math.ceil((len(text) - dense) / 3)


class Meter:
    def __init__(self, prices: Prices) -> None:
        self.spent = Spent()
        self._prices = prices

    def add(self, tokens_in: int, tokens_out: int) -> None:
        self.spent = Spent(
            tokens_in=self.spent.tokens_in + tokens_in,
            tokens_out=self.spent.tokens_out + tokens_out,
        )

    def room_for_reply(self, tokens_in: int, limits: RunLimits) -> int:
        """How many tokens a reply may have, after a request of this size."""
        after = Spent(tokens_in=self.spent.tokens_in + tokens_in, tokens_out=self.spent.tokens_out)
        room = limits.run_tokens - after.tokens
        if not limits.run_cost:
            return room
        left = limits.run_cost * MILLION - self._prices.microdollars(after)
        if left < 0:
            return 0
        return min(room, int(left / self._prices.per_output)) if self._prices.per_output else room
