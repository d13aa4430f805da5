"""Draws words, names, paths and layouts from a seed."""

import hmac
import json
import posixpath
import random
import re
from collections.abc import Iterable, Mapping
from itertools import count
from typing import TypeVar

T = TypeVar("T")

# A business, and what it keeps records of.
_TRADES = """bakery:cake nursery:plant boatyard:boat library:map gallery:print dairy:cheese
    foundry:casting pottery:vase cinema:film campsite:tent apiary:hive brewery:keg studio:camera
    workshop:tool theatre:costume orchard:crate museum:replica bindery:album florist:bouquet
    velodrome:bike forge:gate mill:fabric observatory:telescope surfshop:board""".split()
_WORDS = """amber aspen basalt birch bramble cedar clover cobalt comet coral cypress ember falcon
    fennel fern flint garnet gorse hazel heron indigo ivory jasper juniper kestrel larch lichen
    linnet maple marten nettle ochre onyx osprey otter pebble pewter plover quartz raven rowan
    saffron sorrel spruce tansy thistle topaz umber walnut willow wren yarrow""".split()
_STARTS = "Ash Bel Cal Dun Elm Far Glen Hal Kel Lang Mar Nor Oak Pen Red Stan Thorn Wen".split()
_ENDS = "bury by combe croft dale field ford gate holm hurst ley mere stead ton wick worth".split()
_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")


class Dice(random.Random):
    """Runs on HMAC, since a Mersenne Twister's state can be worked out from its output."""

    def __init__(self, seed: bytes) -> None:
        super().__init__(0)
        self._key, self._throws = seed, count()
        self._words = self.shuffled(_WORDS)
        self._names = self.sample([start + end for start in _STARTS for end in _ENDS], 30)
        trade, self.thing = self.choice(_TRADES).split(":")
        self.place = f"{self.name()} {trade}"
        self._root = self.choice(["", "", f"{self.word()}/", f"{trade}/", f"src/{self.word()}/"])

    def getrandbits(self, k: int, /) -> int:
        blocks = (str(next(self._throws)).encode() for _ in range(0, k, 256))
        data = b"".join(hmac.digest(self._key, block, "sha256") for block in blocks)
        return int.from_bytes(data) >> (-k % 256)

    def random(self) -> float:
        return self.getrandbits(53) / 2**53

    def fork(self) -> "Dice":
        return Dice(self.randbytes(32))

    def shuffled(self, items: Iterable[T]) -> list[T]:
        listed = list(items)
        return self.sample(listed, len(listed))

    def one(self, options: str) -> str:
        return self.choice(options.split())

    def say(self, text: str) -> str:
        """With one alternative from each `<this|that>`."""
        return _CHOICE.sub(lambda found: self.choice(found[1].split("|")), text)

    def word(self) -> str:
        """Never the same one twice. Nor is a name."""
        return self._words.pop()

    def words(self, number: int) -> list[str]:
        return [self.word() for _ in range(number)]

    def name(self) -> str:
        return self._names.pop()

    def date(self) -> str:
        return f"{self.randint(2031, 2034)}-{self.randint(1, 12):02}-{self.randint(1, 28):02}"

    def folder(self, names: str) -> str:
        return self._root + self.say(f"{self.one(names)}<||/{self.word()}|-{self.word()}>")

    def path(self, folders: str, stems: str, endings: str) -> str:
        stem = self.say(f"<|{self.word()}_>{self.one(stems)}")
        folder = self.choice([self._root, self.folder(folders)])
        return posixpath.join(folder, stem + self.one(endings))

    def readme(self, text: str) -> dict[str, str]:
        return {"README.md": f"# {self.place}\n\n{self.say(text)}\n"}

    def table(self, rows: list[dict[str, str]]) -> str:
        """As CSV, with the rows and the columns in any order."""
        columns = self.shuffled(rows[0])
        lines = [columns, *([row[name] for name in columns] for row in self.shuffled(rows))]
        return "".join(",".join(line) + "\n" for line in lines)

    def mixed(self, sections: Mapping[str, T]) -> dict[str, T]:
        return dict(self.shuffled(sections.items()))


SETTINGS = ".json .toml .ini"


def settings(path: str, sections: Mapping[str, Mapping[str, object]]) -> dict[str, str]:
    """The file, in the format that its name says."""
    if path.endswith(".json"):
        return {path: json.dumps(sections, indent=2, ensure_ascii=False) + "\n"}
    show = json.dumps if path.endswith(".toml") else str
    blocks = (
        f"[{name}]\n" + "".join(f"{key} = {show(value)}\n" for key, value in section.items())
        for name, section in sections.items()
    )
    return {path: "\n".join(blocks)}
