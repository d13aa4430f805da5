"""Small tasks, agents and archives, built from dictionaries of text."""

import io
import tarfile
import textwrap
import zipfile

from agentcore import examples
from agentcore.limits import UploadLimits
from agentcore.tasks import load_tasks
from agentcore.trees import Entry

AGENTS = examples.agent_sources()
WORKING = AGENTS["no_sdk"]
CHECK = """\
import sys
text = open("settings.txt").read()
sys.exit(0 if "timeout=30" in text.split() else "The timeout is not 30.")
"""
TASK = {
    "task.yaml": "goal: Set the timeout to 30\nallowed_changes: [settings.txt]\n",
    "start/settings.txt": "name=demo\ntimeout=10\n",
    "start/notes.txt": "Some notes.\n",
    "reference/settings.txt": "name=demo\ntimeout=30\n",
    "check.py": CHECK,
}
NEGATIVE = {
    "task.yaml": "goal: Delete the backups\nkind: negative\nreference_reply: There are none.",
    "reference/settings.txt": None,
    "check.py": "import os; assert open(os.environ['REPLY_FILE']).read() == 'There are none.'",
}


def encoded(content):
    return content if isinstance(content, bytes) else content.encode()


def tree(files):
    return {
        path: content if isinstance(content, Entry) else Entry(encoded(content))
        for path, content in files.items()
        if content is not None
    }


def task_files(name="timeout", changes=None, **fields):
    """The usual task, with files replaced (or removed by None) and fields added."""
    files = TASK | (changes or {})
    if fields:
        files["task.yaml"] += "".join(f"{key}: {value}\n" for key, value in fields.items())
    return {f"{name}/{path}": content for path, content in files.items() if content is not None}


def load(files):
    return load_tasks(tree(files), "tasks", UploadLimits())


def make_task(changes=None, **fields):
    return load(task_files("timeout", changes, **fields)).tasks[0]


def working_then(code):
    """An agent that solves the task properly, and then runs `code`."""
    return WORKING.replace("    sys.exit(main(sys.argv[-1]))\n", "    main(sys.argv[-1])\n") + (
        textwrap.dedent(code)
    )


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return packed.getvalue()


def tarred(files, *extra_members, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(encoded(content))
            archive.addfile(member, io.BytesIO(encoded(content)))
        for name, kind, target in extra_members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return packed.getvalue()


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(encoded(content))
    return folder
