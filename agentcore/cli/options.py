"""Arguments that several commands take."""

import argparse


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_scorer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scorer", metavar="NAME", help="which score of an Inspect log decides, if it has several"
    )
