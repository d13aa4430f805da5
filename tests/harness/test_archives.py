import io
import random
import tarfile

import pytest

from agentcore import archives
from agentcore.agents import load_agent
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.trees import FOLDER, Entry, Kind
from tests.support.files import tarred, tree, write, zipped

CLEAN = {"agent.py": "import tools\n", "lib/tools.py": "x = 1\n"}
WRAPPED = {f"my agent/{path}": text for path, text in CLEAN.items()}
CLUTTER = {
    "__MACOSX/my agent/._agent.py": "x",
    "my agent/.DS_Store": "x",
    "my agent/.git/HEAD": "x",
    "my agent/.venv/lib/main.py": "x",
    "my agent/node_modules/left/index.js": "x",
    "my agent/lib/__pycache__/tools.pyc": "x",
}


def read(name, data, **limits):
    return archives.read_upload(name, io.BytesIO(data), UploadLimits(**limits))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", zipped(CLEAN)),
        ("A.ZIP", zipped(WRAPPED | {"my agent/": "", "my agent/lib/": ""})),
        ("a.zip", zipped(WRAPPED | CLUTTER)),
        ("a.zip", zipped({f"hw/{p}".replace("/", "\\"): t for p, t in WRAPPED.items()})),
        ("a.tar", tarred(CLEAN, mode="w")),
        ("a.tgz", tarred({f"./{path}": text for path, text in CLEAN.items()})),
        (
            "a.tgz",
            tarred(
                CLEAN | {"env/pyvenv.cfg": "x", "env/lib/python3.11/site-packages/a.py": "x"},
                ("env/bin/python3", tarfile.SYMTYPE, "/usr/bin/python3"),
            ),
        ),
        ("a.tar.xz", tarred(CLEAN, mode="w:xz")),
        (
            "a.tar.gz",
            tarred(
                WRAPPED | CLUTTER, ("my agent/.venv/python", tarfile.SYMTYPE, "/usr/bin/python")
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives_as_people_make_them_give_the_same_agent(name, data):
    agent = load_agent(read(name, data))
    assert agent.files == tree(CLEAN)
    assert agent.command == ("python", "/agent/agent.py")


def test_a_folder_reads_like_its_archive(tmp_path):
    write(tmp_path, WRAPPED | CLUTTER)
    assert archives.read_path(tmp_path, UploadLimits()) == read("a.zip", zipped(WRAPPED))


def test_clutter_does_not_count_against_the_limits():
    packages = {f"node_modules/{number}.js": "x" * 50_000 for number in range(40)}
    assert read("a.zip", zipped(CLEAN | packages), unpacked_files=5, unpacked_mb=1) == tree(CLEAN)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", zipped({"../agent.py": "x"}), "leaves the folder"),
        ("a.zip", zipped({"a\\..\\..\\agent.py": "x"}), "leaves the folder"),
        ("a.zip", zipped({"C:\\hw\\agent.py": "x"}), "leaves the folder"),
        ("a.tgz", tarred({"/tmp/agent.py": "x"}), "leaves the folder"),
        ("a.tgz", tarred(CLEAN, ("key", tarfile.SYMTYPE, "/etc/hosts")), "link that leaves"),
        ("a.tgz", tarred(CLEAN, ("key", tarfile.LNKTYPE, "/etc/hosts")), "link that leaves"),
        (
            "a.tgz",
            tarred(CLEAN, ("here", tarfile.SYMTYPE, "."), ("up", tarfile.SYMTYPE, "here/..")),
            "up is a link that leaves",
        ),
        ("a.tgz", tarred(CLEAN, ("pipe", tarfile.FIFOTYPE, "")), "pipe, socket or device"),
        ("a.zip", zipped(CLEAN)[:-30], "broken archive"),
        ("a.tar.gz", tarred(CLEAN)[:-10], "broken archive"),
        ("a.zip", b"print('not a zip')", "broken archive"),
        ("a.rar", b"Rar!", "Use .zip"),
        ("agent.py", b"", "is empty"),
        ("a.zip", zipped(CLUTTER), "no files"),
        ("a.zip", zipped({"a": "x", "a/b": "y"}), "both a file and a folder"),
        ("a.zip", zipped({"a/b": "x", "a\\b": "y"}), "twice"),
        ("a.zip", zipped({"x" * 300: "x"}), "too long a name"),
        ("a.zip", zipped({"a\x1b[2J.py": "x"}), r"a\\x1b\[2J.py has characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives_name_their_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read(name, data)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_limits_are_named(pack):
    name = "a.zip" if pack is zipped else "a.tgz"
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(name, pack({"noise": random.Random(0).randbytes(2 * MB)}), upload_mb=1)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read(name, pack({"zeros": bytes(2 * MB)}), unpacked_mb=1)
    with pytest.raises(InputError, match="limit of 3 files"):
        read(name, pack({str(number): "" for number in range(4)}), unpacked_files=3)


def test_a_tar_cannot_hide_endless_data_in_clutter():
    with pytest.raises(InputError, match="unpacks to more"):
        read("a.tgz", tarred(CLEAN | {".git/zeros": bytes(20 * MB)}), unpacked_mb=1)


@pytest.mark.parametrize(
    ("name", "data"), [("a.zip", zipped(CLEAN)), ("a.tgz", tarred(CLEAN))], ids=["zip", "tar"]
)
def test_a_damaged_archive_is_refused_or_keeps_its_content(name, data):
    chance = random.Random(1)
    for _ in range(500):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] = chance.randrange(256)
        try:
            found = read(name, bytes(damaged))
        except InputError:
            continue
        assert found == tree(CLEAN) or {e.data for e in found.values()} <= {
            b"",
            *(text.encode() for text in CLEAN.values()),
        }


def test_a_stored_tree_comes_back_whole():
    original = {
        "run.sh": Entry(b"echo", executable=True),
        "größe/日本.txt": Entry(b"\xff\x00"),
        "empty": FOLDER,
        "link": Entry(b"run.sh", Kind.LINK),
    }
    assert archives.unpack(archives.pack(original)) == original
