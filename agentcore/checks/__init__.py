"""Deciding whether a final folder is right."""

from agentcore.checks.results import CheckResult
from agentcore.checks.running import run_checks

__all__ = ["CheckResult", "run_checks"]
