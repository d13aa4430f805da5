"""The environments that agents and checks run in, apart from the server's own."""

from agentcore.runtimes.building import Runtime, ensure_runtime, prepare, runtime_name
from agentcore.runtimes.packages import Packages

__all__ = ["Packages", "Runtime", "ensure_runtime", "prepare", "runtime_name"]
