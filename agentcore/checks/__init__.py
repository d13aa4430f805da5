"""Deciding whether a final folder is right."""

from agentcore.checks.script import CheckResult, run_check

__all__ = ["CheckResult", "run_check"]
