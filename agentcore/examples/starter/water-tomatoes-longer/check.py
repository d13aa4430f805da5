"""The tomatoes' valve opens for 12 minutes in the morning, and no other watering changes."""

import os
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

PROGRAMME = "programmes/summer-shaded.xml"


def read_programme(folder: Path) -> ElementTree.Element:
    try:
        return ElementTree.parse(folder / PROGRAMME).getroot()
    except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
        sys.exit(f"Expected {PROGRAMME} to be valid XML, but reading it failed: {error}.")


def elements(programme: ElementTree.Element) -> Counter[str]:
    """Spell each element one way, so that quoting, order and comments do not matter."""
    return Counter(
        " ".join([element.tag, *(f'{name}="{value}"' for name, value in sorted(element.items()))])
        for element in [programme, *programme]
    )


wanted = read_programme(Path(os.environ["START_DIR"]))
wanted.find("water[@valve='2'][@at='06:20']").set("minutes", "12")
expected, found = elements(wanted), elements(read_programme(Path()))

if found != expected:
    missing = ", ".join(f"<{element}>" for element in expected - found) or "nothing more"
    extra = ", ".join(f"<{element}>" for element in found - expected) or "nothing"
    sys.exit(f"Expected {missing} in {PROGRAMME}, but found {extra} instead.")
