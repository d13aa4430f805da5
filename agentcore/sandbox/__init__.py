"""Runs untrusted programs.

Bubblewrap builds a jail (`jail`) that shows only the system's programs and the runtime, read-only,
with no network. In it sits a launcher, a Python process that has imported some libraries and
waits. For each program the host (`host`) hands it two descriptors, which it passes to a fork
unread, so no run can find another's data in the memory it inherits.

The fork enters new user, mount, process, network, IPC and host-name namespaces, and becomes their
process 1. It lays the job's folders out on size-capped memory file systems, opens the gateway's
port and forks the program, which drops every capability and takes its limits and a system-call
filter (`seccomp`) before any of its own code runs. If a step fails, the program does not start.

A Harbor task names absolute paths, so its folder becomes the program's whole file system, with the
jail's read-only folders mounted into it (`rooted`).

Process 1 passes the port, the working folder and its /proc back to the host. The host serves the
port, watches time and memory (`watch`), and, once process 1 reports that every process is gone,
reads the folder (`snapshot`). Nothing is written to the host's disk, and when the host goes away
the closed socket ends every run.

Where namespaces cannot nest, each run starts cold: bubblewrap builds the same jail for it alone,
and its launcher imports nothing and is itself that process 1.

A program's fault is a field of `Result`. The sandbox's own fault is an `InfraError`.
"""

from agentcore.sandbox.job import GATEWAY_PORT, Exceeded, Job, Result, Runner

# `host.Sandbox` is not here, since it can be imported only on Linux.
__all__ = ["GATEWAY_PORT", "Exceeded", "Job", "Result", "Runner"]
