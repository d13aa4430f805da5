"""disk_limit: leaves 400 MB of files that take no room until they are read."""

from common import finish

for number in range(40):
    with open(f"{number}.py", "wb") as file:
        file.truncate(10_000_000)
finish()
