"""Loop probes: fixed scenarios, free and repeatable, that test the four parts of an agent."""

from agentcore.probes.catalogue import PROBES, Probe

__all__ = ["PROBES", "Probe"]
