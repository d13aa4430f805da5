"""Print the settings that a station ends up with."""

import configparser
import sys
from pathlib import Path

here = Path(__file__).parent
settings = configparser.ConfigParser()
settings.read([here / "defaults.ini", here / "stations" / f"{sys.argv[1]}.ini"])
settings.write(sys.stdout)
