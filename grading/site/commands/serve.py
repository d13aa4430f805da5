import argparse

from grading.site.commands.processes import add_address, run_site

configure = add_address


def execute(options: argparse.Namespace) -> int:
    return run_site(options, _announce)


def _announce(address: str) -> None:
    from django.conf import settings

    from courses.accounts.links import first_administrator_path

    print(f"Thrice is running at {address}/ with its data in {settings.DATA}")
    if path := first_administrator_path():
        print(f"Create the first administrator with this one-time link:\n{address}{path}")
