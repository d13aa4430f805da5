"""The one place where lateness is worked out. Days are those of the course's own clock."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo


def shifted(moment: datetime, by: timedelta, zone: ZoneInfo) -> datetime:
    """By the local clock, so that a day is 23 or 25 hours across a daylight-saving change."""
    return (moment.astimezone(zone) + by).astimezone(UTC) if by else moment


def by_the_clock(start: datetime, end: datetime, zone: ZoneInfo) -> timedelta:
    return end.astimezone(zone) - start.astimezone(zone)


@dataclass(frozen=True)
class Window:
    due_at: datetime
    closes_at: datetime
    zone: ZoneInfo
    extended: bool = False

    def extended_to(self, due_at: datetime | None) -> "Window":
        """The cut-off moves as far as the due date does. An extension never shortens anything."""
        if due_at is None or due_at <= self.due_at:
            return self
        late_period = by_the_clock(self.due_at, self.closes_at, self.zone)
        closes_at = max(shifted(due_at, late_period, self.zone), due_at, self.closes_at)
        return Window(due_at, closes_at, self.zone, extended=True)

    def days_late(self, at: datetime) -> int:
        """Any part of a day is a day."""
        days = max((at.astimezone(UTC) - self.due_at).days - 1, 0)
        while at > shifted(self.due_at, timedelta(days=days), self.zone):
            days += 1
        return days


def penalty(days_late: int, slip_days: int, percent_a_day: float) -> float:
    """The percentage of the points earned that is taken off."""
    return min(max(days_late - slip_days, 0) * percent_a_day, 100)
