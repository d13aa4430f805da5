"""The Python environment that agents and checks run in, apart from the server's own."""

from agentcore.runtimes.python import Runtime, ensure_runtime, runtime_name

__all__ = ["Runtime", "ensure_runtime", "runtime_name"]
