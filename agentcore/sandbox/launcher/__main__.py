"""Imports what it is told to, then forks once for each job. It never reads a job."""

import contextlib
import gc
import os
import socket
import sys

from . import supervisor, warmup


def main() -> None:
    requests = socket.socket(fileno=int(sys.argv[1]))
    if not (cold := sys.argv[2] == "cold"):
        warmup.prepare(sys.argv[3:])
    # The collector would otherwise touch, and so copy, every inherited page in every run.
    gc.freeze()
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, 1, 2)
        if not message:
            break
        control, job_file = descriptors
        supervisor.start(control, job_file, requests, cold)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    # Reaping them all keeps their CPU time on the books of the command that started us.
    supervisor.end_all()
    os._exit(0)


if __name__ == "__main__":
    main()
