import argparse
from importlib import import_module

PARTS = ("against_inspect", "deadline", "regrade", "pages")

parser = argparse.ArgumentParser("python -m benchmarks")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
parser.add_argument("--tasks", type=int, default=20)
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--agents", type=int, default=300, help="for deadline")
parser.add_argument(
    "--students", type=int, nargs="+", default=[100, 1000, 10_000], help="for pages"
)
options = parser.parse_args()
for part in options.parts or PARTS:
    print(f"\n{part}", flush=True)
    import_module(f"benchmarks.{part}").main(options)
