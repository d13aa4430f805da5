"""Print each year's closing balance."""

import csv
from decimal import Decimal
from pathlib import Path

for path in sorted(Path(__file__).with_name("ledger").glob("*.csv")):
    with path.open(newline="") as ledger:
        print(path.stem, sum(Decimal(row["amount"]) for row in csv.DictReader(ledger)))
