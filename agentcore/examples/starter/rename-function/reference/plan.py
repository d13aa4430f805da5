"""Print how long each route takes."""

import csv

from timing import walking_minutes

with open("routes.csv", newline="") as routes:
    for row in csv.DictReader(routes):
        hours, minutes = divmod(walking_minutes(float(row["km"]), int(row["ascent"])), 60)
        print(f"{row['route']}: {hours} h {minutes:02} min")
