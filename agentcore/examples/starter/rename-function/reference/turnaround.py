"""Print the routes that can be finished before dark."""

import csv
import sys

import timing

SPARE_MINUTES = 30

daylight = int(sys.argv[1])
with open("routes.csv", newline="") as routes:
    for row in csv.DictReader(routes):
        needed = timing.walking_minutes(float(row["km"]), int(row["ascent"])) + SPARE_MINUTES
        if needed <= daylight:
            print(f"{row['route']}: set off within {daylight - needed} min")
