"""The email box has a label, by `for` or by nesting, and the rest of the page is as it was."""

import os
import sys
from html.parser import HTMLParser
from itertools import zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

VOID_TAGS = {"br", "hr", "img", "input", "link", "meta"}
FREE_ON_BOX = {"id", "placeholder", "autocomplete"}


class Page(HTMLParser):
    """Reads signup.html into a tree, without its comments or spacing."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.root = Element("page")
        self.open = [self.root]
        try:
            self.feed((folder / "signup.html").read_text(encoding="utf-8"))
        except (OSError, ValueError, AssertionError) as error:
            sys.exit(f"Expected signup.html to be HTML, but reading it failed: {error}.")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = SubElement(self.open[-1], tag, {name: value or "" for name, value in attrs})
        if tag not in VOID_TAGS:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        while any(element.tag == tag for element in self.open[1:]):
            self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].text = " ".join(f"{self.open[-1].text or ''} {data}".split())


def describe(element: Element) -> str:
    free = FREE_ON_BOX if element.get("name") == "email" else set()
    attributes = [f"{name}={value!r}" for name, value in element.items() if name not in free]
    return f"<{' '.join([element.tag, *sorted(attributes)])}>{element.text or ''}"


def target(label: Element, page: Element) -> Element | None:
    """Return the element that a click on the label would focus."""
    if label.get("for") is None:
        return label.find(".//input")
    return next((element for element in page.iter() if element.get("id") == label.get("for")), None)


before, after = Page(Path(os.environ["START_DIR"])).root, Page(Path()).root
box = after.find(".//input[@name='email']")
if box is None:
    sys.exit("Expected signup.html to keep its input named 'email', but found none.")

labels = [label for label in after.iter("label") if target(label, after) is box]
texts = ["".join(label.itertext()) for label in labels]
if texts != ["Email address"]:
    sys.exit(
        "Expected one label 'Email address' around the email box or with `for` set to its id, "
        f"but found {texts or 'none'}."
    )

added = [element for element in labels[0].iter() if element is not box]
rest = [describe(element) for element in after.iter() if element not in added]
for old, new in zip_longest(map(describe, before.iter()), rest, fillvalue="nothing"):
    if old != new:
        sys.exit(f"Expected the rest of the page to stay, but found {new} in place of {old}.")
