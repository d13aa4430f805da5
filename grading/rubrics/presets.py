"""Rubrics to start from. None gives points for a suite's pass rate, which rewards easy tasks."""

from collections.abc import Sequence

from grading.rubrics.items import Item, others, runs, suite
from grading.rubrics.items.base import Offer


def presets(offer: Offer) -> dict[str, list[Item]]:
    """By name, each with those of its items that fit."""
    every: dict[str, list[Item]] = {
        "Pass rate": [runs.PassRate(id="rate", points=100)],
        "A reliable agent": [
            runs.PassRate(id="every-run", measure="all runs", points=60),
            runs.Probes(id="probes", points=20),
            runs.MustPass(id="must-pass", points=10),
            runs.Gates(id="gates", points=10),
        ],
        "Eight tasks, three runs each": [
            suite.SoundTasks(id="tasks", points=20),
            suite.Negatives(id="negatives", points=5),
            suite.Kinds(id="kinds", points=5),
            suite.Flaws(id="flaws", points=40),
            suite.Flaws(id="own-flaws", agents="the course's own", points=20),
            suite.Variations(id="variations", points=15),
            suite.LogConsistent(id="log", points=10),
            suite.Causes(id="causes", points=5),
        ],
        "Each group of hidden tests": [
            others.HiddenTests(id=f"tests-{at}", group=group, points=20)
            for at, group in enumerate(offer.test_groups)
        ],
        "Each named file": [
            others.Manual(id=f"file-{at}", part=part, points=20)
            for at, part in enumerate(offer.parts)
            if part not in (others.CODE, others.SUITE)
        ],
    }
    fitting = {
        name: [item for item in items if not item.misfit(offer)] for name, items in every.items()
    }
    return {name: items for name, items in fitting.items() if items}


def default_rubric(offer: Offer, points: float) -> list[Item]:
    chosen = (items for name, items in presets(offer).items() if name != "A reliable agent")
    return _scaled([item for items in chosen for item in items], points)


def _scaled(items: Sequence[Item], total: float) -> list[Item]:
    """To whole points where there are enough, with the remainder on the largest item."""
    if not items:
        return []
    exact = [item.points * total / sum(item.points for item in items) for item in items]
    points = [round(share, 0 if min(exact) >= 1.5 else 2) for share in exact]
    points[largest := exact.index(max(exact))] += total - sum(points)
    points[largest] = max(round(points[largest], 2), 0)
    return [
        item.model_copy(update={"points": own}) for item, own in zip(items, points, strict=True)
    ]
