#!/usr/bin/env python
"""Django's commands, and Thrice's own for the server."""

import os
import sys


def main() -> None:
    if sys.argv[1:2] in (["demo"], ["serve"], ["worker"], ["backup"], ["restore"], ["doctor"]):
        from grading.site import command

        sys.exit(command.main())
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading.site.settings")
    execute_from_command_line()


if __name__ == "__main__":
    main()
