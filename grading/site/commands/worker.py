import argparse
import os

from grading.site.commands.processes import WORKER, prepare_site


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments: THRICE_DATA says which site it works for."""


def execute(options: argparse.Namespace) -> int:
    from django.conf import settings

    prepare_site()
    print(f"A worker is grading for the site in {settings.DATA}", flush=True)
    os.execv(WORKER[0], WORKER)
