"""Print the menu board."""

import csv
from pathlib import Path

with Path(__file__).with_name("menu.csv").open(newline="") as menu:
    for row in csv.DictReader(menu):
        print(f"{row['item']:.<32} {float(row['price']):.2f}")
