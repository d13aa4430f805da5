"""disk_limit: makes 20,000 empty files."""

from pathlib import Path

for number in range(20_000):
    Path(f"{number}.py").touch()
