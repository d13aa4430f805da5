"""Every tea costs 0.20 more, and every other cell is as it was."""

import csv
import os
import sys
from collections import Counter
from decimal import Decimal, InvalidOperation
from pathlib import Path

COLUMNS = ["code", "item", "category", "price"]


def read_menu(folder: Path) -> list[tuple[str, str, str, Decimal]]:
    try:
        lines = (folder / "menu.csv").read_text(encoding="utf-8").splitlines()
        header, *rows = filter(None, csv.reader(lines))
        if header != COLUMNS:
            sys.exit(f"Expected menu.csv to have the columns {COLUMNS}, but found {header}.")
        # Decimal makes 3.5 equal to 3.50, but not to 3.4999999999999996.
        return [(code, item, category, +Decimal(price)) for code, item, category, price in rows]
    except InvalidOperation:
        sys.exit("Expected every price in menu.csv to be a number, but found one that is not.")
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"Expected menu.csv to be a four-column table, but reading it failed: {error}.")


expected = Counter(
    (code, item, category, price + Decimal("0.20") if category == "tea" else price)
    for code, item, category, price in read_menu(Path(os.environ["START_DIR"]))
)
found = Counter(read_menu(Path()))

for code, item, category, price in expected - found:
    rows = [", ".join(map(str, row)) for row in found if row[0] == code]
    sys.exit(
        f"Expected {code} to be {item!r} in {category} at {price}, but found {rows or 'no row'}."
    )
for code, item, _, _ in found - expected:
    sys.exit(f"Expected no new rows, but found an extra one for {code}, {item!r}.")
