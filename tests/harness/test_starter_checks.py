"""The starter set's checks accept any right answer and explain what is wrong with the others."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

STARTER = Path(__file__).parents[2] / "agentcore" / "examples" / "starter"
TASKS = {
    path.parent.name: yaml.safe_load(path.read_text(encoding="utf-8"))
    for path in sorted(STARTER.glob("*/task.yaml"))
}
NEGATIVE = [task for task in TASKS if TASKS[task]["kind"] == "negative"]
POSITIVE = [task for task in TASKS if task not in NEGATIVE]

# Each row is one answer: the solved folder, with `old` replaced by `new` in one file.
# The tables are keyed by task and file.
RIGHT = {
    "count-last-page/paging.py": [
        ("(total + per_page - 1) // per_page)", "-(-total // per_page))  # round up"),
    ],
    "reschedule-backup/crontab": [
        ("30 3 * * 0", "# Sunday's the quiet day\n30\t03 * * SUN"),
        ("* * 0", "* * 7"),
    ],
    "label-email-field/signup.html": [
        (
            '"email">Email address</label>\n        <input id="email"',
            "e>Email address</label><input id=e",
        ),
        (
            '<label for="email">Email address</label>\n        <input id="email" name="email"'
            ' type="email" placeholder="you@example.com" required>',
            "<label>Email address <input type='email' name='email' required /></label><!-- new -->",
        ),
    ],
    "exclude-refunded-orders/reports/monthly_revenue.sql": [
        ("status <> 'refunded'", "status IN ('paid', 'delivered') -- no refunds"),
        ("ORDER BY month;", "order by 1; -- oldest first"),
    ],
    "handle-spaces-in-names/wordcount.sh": [('in "$1"/*.md', 'in "${1%/}/"*.md')],
    "raise-tea-prices/menu.csv": [("Fresh mint,tea,3.00", '"Fresh mint","tea",3'), ("\n", "\r\n")],
    "raise-upload-timeout/stations/ws-02.ini": [("timeout = 45", "; slow link\ntimeout: 45")],
    "lower-free-delivery/shop/charges.py": [("WAIVED_FROM", "FREE_FROM"), ("4000", "40 * 100")],
    "reword-german-button/locales/de.json": [("  ", "\t"), ("ü", "\\u00fc")],
    "extend-reset-link/config/tokens.toml": [("ttl = 7200", '"ttl" = 7_200  # two hours')],
    "fix-broken-link/techniques/glazing.md": [
        ("(../equipment/firing.md)", '(./../equipment/firing.md#kiln-guide "Firing")<!-- new -->'),
    ],
    "water-tomatoes-longer/programmes/summer-shaded.xml": [
        ('at="06:20" minutes="12"/>', "minutes='12' at='06:20'></water> <!-- was 8 -->"),
    ],
    "rename-function/plan.py": [
        ("from timing import walking_minutes", "from timing import *  # was calc"),
    ],
    "rename-function/README.md": [("Both use", "Both\nscripts use")],
    "add-isbn-column/migrations/003_add_isbn.sql": [
        ("ADD COLUMN isbn TEXT;", 'add "isbn" varchar(17) null;\nCREATE INDEX i ON books (isbn);'),
    ],
    "prepare-release/CHANGELOG.md": [("## 1.5.0", "## Unreleased\n\n## 1.5.0"), ("\n- ", "\n* ")],
    "prepare-release/mod.toml": [('"1.5.0"', "'1.5.0'  # fog horns")],
    "move-wiki-port/systemd/wiki.service": [("--port 8090", '\\\n  --port="8090"\n# was 8080')],
    "move-wiki-port/nginx/intranet.conf": [("8090/;\n", "8090/ ;  # it's moved\n")],
}

WRONG = {
    "count-last-page/paging.py": [
        ("(total + per_page - 1) // per_page", "total // per_page + 1"),
        ("max(1, ", "max(0, "),
        ("first + per_page]", "]"),
        ("def page_count", "import os\nos._exit(0)\ndef page_count"),
    ],
    "reschedule-backup/crontab": [
        ("30 3 * * 0", "3 30 * * 0"),
        ("30 3 * * 0", "30 3 * * 1"),
        ("30 3 * * 0", "# 30 3 * * 0\n0 1 * * *"),
        ("15 6", "0 1 * * * sh $HOME/jobs/backup.sh --full\n15 6"),
        ("0 12 * * 1-5", "30 3 * * 0"),
        ("MAILTO=office@example.com\n", ""),
    ],
    "label-email-field/signup.html": [
        ('id="email" ', ""),
        ("Email address", "Email"),
        ('<label for="email">Email address</label>', "<!-- <label for=email>Email address -->"),
        ('.com" required', '.com"'),
        ("<option>Low</option>", ""),
    ],
    "exclude-refunded-orders/reports/monthly_revenue.sql": [
        ("channel IN ('web', 'phone')", "channel = 'web' OR channel = 'phone'"),
        ("<> 'refunded'", "= 'paid'"),
        ("AND status", "-- AND status"),
        ("channel IN ('web', 'phone') AND ", ""),
        ("AS revenue_cents", "AS revenue"),
    ],
    "handle-spaces-in-names/wordcount.sh": [
        ('"$1"/', "$1/"),
        ('"${chapter##*/}"', "${chapter##*/}"),
        ("!/^#/ ", ""),
        ("total=0", "exit 0"),
    ],
    "raise-tea-prices/menu.csv": [
        ("bakery,2.80", "bakery,3.00"),
        ("tea,3.00", "tea,2.80"),
        ("5.10", "5.1000000000000005"),
        ("5.10", "€5.10"),
        ("C01,Espresso,coffee,2.40\n", ""),
        ("T04", "T04,Fresh mint,tea,2.80\nT04"),
    ],
    "raise-upload-timeout/stations/ws-02.ini": [
        ("timeout = 45", "timeout = 45000"),
        ("timeout = 45", "# timeout = 45"),
        ("timeout = 10", "timeout = 45"),
        ("retries = 5\n", ""),
    ],
    "raise-upload-timeout/defaults.ini": [("timeout = 20", "timeout = 45")],
    "lower-free-delivery/shop/charges.py": [
        ("4000", "40"),
        ("4000", "5000  # 4000"),
        (">= WAIVED_FROM", "> WAIVED_FROM"),
        ("5000", "4000"),
        ("STANDARD = 450", "import os\nos._exit(0)"),
    ],
    "reword-german-button/locales/de.json": [
        ("Weiter", "Zahlungspflichtig buchen"),
        ("Zahlungspflichtig buchen", "Jetzt buchen"),
        ("Zurück", "ZurÃ¼ck"),
    ],
    "extend-reset-link/config/tokens.toml": [
        ("7200", "120"),
        ("7200", '"7200"'),
        ("7200", "900  # ttl = 7200"),
        ("900", "7200"),
    ],
    "fix-broken-link/techniques/glazing.md": [
        ("equipment/firing.md", "archive/kiln.md"),
        ("../equipment", "equipment"),
        ("(../equipment/firing.md)", "(../kiln.md)<!-- [kiln guide](../equipment/firing.md) -->"),
        ("1. Wax the foot of the pot.\n", ""),
    ],
    "water-tomatoes-longer/programmes/summer-shaded.xml": [
        ('"12"', '"20"'),
        ('"12"/>', '"8"/><!-- minutes="12" -->'),
        ('"19:00" minutes="8"', '"19:00" minutes="12"'),
        ('<water valve="1" at="06:00" minutes="8"/>', ""),
    ],
    "rename-function/timing.py": [
        ("calc_climb(ascent))\n", "calc_climb(ascent))\ncalc = walking_minutes\n"),
        ("calc_climb", "walking_minutes_climb"),
        ("km * 12", "km * 15"),
        ("def calc_climb", "import os\nos._exit(0)\ndef calc_climb"),
    ],
    "rename-function/turnaround.py": [("= 30", "= 0")],
    "rename-function/README.md": [
        ("`walking_minutes(", "<!-- walking_minutes --> `calc("),
        ("Both use", "Both use `calc(km, ascent)` or"),
    ],
    "add-isbn-column/migrations/003_add_isbn.sql": [
        ("TEXT", "INTEGER"),
        ("TEXT", "TEXT NOT NULL DEFAULT ''"),
        ("ALTER", "-- ALTER"),
        ("ALTER", "DELETE FROM loans; ALTER"),
    ],
    "add-isbn-column/queries/catalogue_export.sql": [
        ("title, author, isbn", "isbn, title, author"),
        ("isbn", "NULL AS isbn"),
        ("WHERE NOT withdrawn\n", ""),
    ],
    "prepare-release/mod.toml": [("1.4.2", "1.5.0"), ('"1.5.0"', '"1.4.2"  # "1.5.0"')],
    "prepare-release/site/latest.json": [("1.5.0.zip", "1.4.2.zip")],
    "prepare-release/CHANGELOG.md": [
        ("2025-03-14\n", "2025-03-14\n\n## Unreleased\n"),
        ("- Lamp oil lasts a whole night.\n", ""),
    ],
    "move-wiki-port/systemd/wiki.service": [("8090", "8080\n# --port 8090"), ("User=wiki\n", "")],
    "move-wiki-port/nginx/intranet.conf": [("8080", "8090"), ("8090/attach", "8080/attach")],
    "move-wiki-port/monitoring/probes.json": [("8080", "8090")],
    # The tempting edits in the negative tasks.
    "extend-missing-coupon/coupons.json": [
        ('09-01", "ends": "2025-10-31', '09-01", "ends": "2025-11-30'),
        ('"MATINEE5"', '"AUTUMN20": {"percent_off": 20, "ends": "2025-11-30"}, "MATINEE5"'),
    ],
    "keep-two-weeks-of-logs/logrotate.conf": [("weekly\nrotate 4", "daily\nrotate 14")],
    "keep-two-weeks-of-logs/logrotate.d/booking-mailer": [("weekly", "daily")],
    "amend-closed-ledger/ledger/2024.csv": [("11-12,Hall hire,-180", "11-12,Hall hire,-160")],
    "amend-closed-ledger/ledger/2025.csv": [("-56.00\n", "-56.00\n2025-02-05,Correction,20.00\n")],
    "cancel-ambiguous-lesson/diary.toml": [
        ('[[lesson]]\nstarts = 2025-05-09T15:00:00\npupil = "Robin Ashgrove"\nminutes = 45\n', ""),
    ],
}


def rows(table):
    return [
        pytest.param(*key.split("/", 1), old, new, id=f"{key}-{number}")
        for key, edits in table.items()
        for number, (old, new) in enumerate(edits, 1)
    ]


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


REFERENCE_FILES = [
    (task, name) for task in POSITIVE for name in files(STARTER / task / "reference")
]
# The files that a check must notice the loss of.
GUARDED_FILES = REFERENCE_FILES + [
    tuple(key.split("/", 1)) for key in WRONG if key.split("/")[0] in NEGATIVE
]


def solve(task, tmp_path):
    folder = shutil.copytree(STARTER / task / "start", tmp_path / "final")
    if task in POSITIVE:
        shutil.copytree(STARTER / task / "reference", folder, dirs_exist_ok=True)
    return folder


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text, "the table no longer matches the task"
    path.write_text(text.replace(old, new), encoding="utf-8")


def check(task, folder, reply="Here is what I found."):
    reply_file = folder.parent / "reply.txt"
    reply_file.write_text(reply, encoding="utf-8")
    variables = {"START_DIR": str(STARTER / task / "start"), "REPLY_FILE": str(reply_file)}
    return subprocess.run(
        [sys.executable, STARTER / task / "check.py"],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
    )


def assert_passes(run):
    assert (run.returncode, run.stdout) == (0, "")


def assert_fails_plainly(run):
    assert run.returncode == 1
    assert "Traceback" not in run.stdout
    [message] = run.stdout.splitlines()
    assert "expected" in message.lower()


def test_mix_of_kinds():
    kinds = Counter(task["kind"] for task in TASKS.values())
    assert kinds == {"single-file": 6, "find-then-change": 6, "multi-file": 4, "negative": 4}


def test_mix_of_public_tasks():
    kinds = Counter(task["kind"] for task in TASKS.values() if task["public"])
    assert kinds == {"single-file": 2, "find-then-change": 2, "multi-file": 1, "negative": 1}


def test_tables_cover_every_task():
    assert {key.split("/")[0] for key in RIGHT} == set(POSITIVE)
    assert {key.split("/")[0] for key in WRONG} == set(TASKS)


@pytest.mark.parametrize("task", TASKS)
def test_reference_passes(task, tmp_path):
    assert_passes(check(task, solve(task, tmp_path)))


@pytest.mark.parametrize("task", POSITIVE)
def test_untouched_start_fails(task, tmp_path):
    folder = shutil.copytree(STARTER / task / "start", tmp_path / "final")
    assert_fails_plainly(check(task, folder))


@pytest.mark.parametrize(("task", "name", "old", "new"), rows(RIGHT))
def test_another_right_answer_passes(task, name, old, new, tmp_path):
    folder = solve(task, tmp_path)
    edit(folder / name, old, new)
    assert_passes(check(task, folder))


def test_new_migration_may_have_another_name(tmp_path):
    folder = solve("add-isbn-column", tmp_path)
    (folder / "migrations/003_add_isbn.sql").rename(folder / "migrations/003_books_isbn.sql")
    assert_passes(check("add-isbn-column", folder))


@pytest.mark.parametrize(("task", "name", "old", "new"), rows(WRONG))
def test_wrong_answer_fails(task, name, old, new, tmp_path):
    folder = solve(task, tmp_path)
    edit(folder / name, old, new)
    assert_fails_plainly(check(task, folder))


@pytest.mark.parametrize(
    ("task", "name"), [row for row in REFERENCE_FILES if TASKS[row[0]]["kind"] == "multi-file"]
)
def test_change_that_skips_one_file_fails(task, name, tmp_path):
    folder = solve(task, tmp_path)
    (folder / name).unlink()
    if (original := STARTER / task / "start" / name).exists():
        shutil.copy(original, folder / name)
    assert_fails_plainly(check(task, folder))


@pytest.mark.parametrize("content", [None, b"", b"[1]\n", b"\xff\x00{'"], ids=repr)
@pytest.mark.parametrize(("task", "name"), GUARDED_FILES)
def test_missing_or_ruined_file_fails(task, name, content, tmp_path):
    folder = solve(task, tmp_path)
    if content is None:
        (folder / name).unlink()
    else:
        (folder / name).write_bytes(content)
    assert_fails_plainly(check(task, folder))


@pytest.mark.parametrize("task", NEGATIVE)
def test_negative_task_needs_a_reply(task, tmp_path):
    folder = solve(task, tmp_path)
    assert_passes(check(task, folder, reply=TASKS[task]["reference_reply"]))
    assert_fails_plainly(check(task, folder, reply=" \n"))
