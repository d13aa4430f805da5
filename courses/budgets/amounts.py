"""Tokens and money, side by side. A budget may limit either or both."""

from dataclasses import dataclass
from decimal import Decimal

from agentcore.gateway.meter import MILLION


@dataclass(frozen=True)
class Amount:
    tokens: int = 0
    microdollars: int = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.microdollars + other.microdollars)

    def __mul__(self, times: int) -> "Amount":
        return Amount(self.tokens * times, self.microdollars * times)

    def __str__(self) -> str:
        cents = self.microdollars / 10_000
        cost = "" if not cents else " (under $0.01)" if cents < 1 else f" (${cents / 100:,.2f})"
        return f"{self.tokens:,} tokens{cost}"


@dataclass(frozen=True)
class Cap:
    tokens: int | None = None
    dollars: Decimal | None = None

    def __bool__(self) -> bool:
        return self.tokens is not None or self.dollars is not None

    def __str__(self) -> str:
        parts = [] if self.tokens is None else [f"{self.tokens:,} tokens"]
        return " or ".join(parts + ([] if self.dollars is None else [f"${self.dollars:,.2f}"]))

    def covers(self, amount: Amount) -> bool:
        return (self.tokens is None or amount.tokens <= self.tokens) and (
            self.dollars is None or amount.microdollars <= self.dollars * MILLION
        )

    def is_spent_by(self, amount: Amount) -> bool:
        return not self.covers(amount + Amount(1, 1))
