import argparse
import os

from grading.site.commands.processes import add_address, run_site
from grading.site.data import data_folder

configure = add_address


def execute(options: argparse.Namespace) -> int:
    os.environ["THRICE_DATA"] = str(data_folder("thrice-demo"))
    return run_site(options, _announce)


def _announce(address: str) -> None:
    from django.conf import settings

    from grading.demo import cast, seed

    print("Preparing the sample course.", flush=True)
    password = seed.seed_demo()
    print(f"\nThe demo is running, with its data in {settings.DATA}\n")
    print(f"Sign in at {address}/")
    print(f"  instructor  {cast.INSTRUCTOR.email}")
    print(f"  TA          {cast.TA.email}")
    print(f"  student     {cast.STUDENTS[0].email}")
    print(f"  password    {password}")
    print("\nThe worker grades the sample uploads as you watch. Ctrl-C stops it all.")
