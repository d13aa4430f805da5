"""The harness: runs agents against tasks in a sandbox and reports on them. It needs no server."""
