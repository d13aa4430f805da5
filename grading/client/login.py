import argparse
import getpass
import sys
from urllib.parse import urlsplit

from agentcore.errors import InputError
from agentcore.text import printable
from grading.api.schemas import Me
from grading.client.site import Login, Site, require_protected


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="such as https://thrice.example.edu")


def execute(options: argparse.Namespace) -> int:
    require_protected(typed := options.site if "://" in options.site else f"https://{options.site}")
    url = "{}://{}".format(*urlsplit(typed)[:2])
    print(f"Make a token at {url}/account/", file=sys.stderr)
    # Never an argument, which a shell's history would keep.
    token = getpass.getpass("Paste it here: ") if sys.stdin.isatty() else sys.stdin.readline()
    if not token.strip():
        raise InputError("No token was given.")
    login = Login(site=url, token=token.strip())
    me = Site(login).get(Me, "me")
    login.save()
    print(printable(f"Signed in to {url} as {me.email}. The token is kept in {login.path()}"))
    return 0
