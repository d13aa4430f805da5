"""Seeded, so that every run tries the same cases."""

import csv
import io
import json
from contextlib import suppress
from itertools import combinations
from statistics import fmean

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy

from agentcore import archives, stats, trees
from agentcore.audit.flaws import FLAWS
from agentcore.audit.variations import variations
from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.reports.report import build_report
from agentcore.reports.runlog import RunLine, numbered_lines
from agentcore.tasks.export import task_folder
from tests.support.files import CHECK, load, make_task, tarred, task_files, tree, zipped

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
counts = st.integers(1, 400).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
names = st.text("abcxyzé_-", min_size=1, max_size=6)
files = st.dictionaries(
    st.builds(
        lambda folders, name: "/".join([*folders, f"{name}.txt"]),
        st.lists(names, max_size=3),
        names,
    ),
    st.binary(max_size=200),
    min_size=1,
    max_size=8,
)
sentences = st.text("abc Zé,;:'\"#30", min_size=1, max_size=30).map(str.strip).filter(bool)
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-99, 99)
    | st.sampled_from(["", "1", "true", "é", "1e3"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=8,
)
logs = st.dictionaries(
    names,
    st.lists(st.sampled_from(["pass", "fail", "timeout", "infra_error"]), min_size=1, max_size=4),
    min_size=1,
    max_size=6,
).map(
    lambda tasks: [
        RunLine(task=task, trial=trial, outcome=outcome)
        for task, outcomes in tasks.items()
        for trial, outcome in enumerate(outcomes, 1)
    ]
)


def read(name, data):
    return archives.read_upload(name, io.BytesIO(data), UploadLimits())


@seeded
@given(counts)
def test_wilson_is_scipys(case):
    wanted = scipy.binomtest(*case).proportion_ci(method="wilson")
    assert stats.wilson_interval(*case) == pytest.approx(tuple(wanted), abs=1e-12)


@seeded
@given(counts)
def test_the_sign_test_is_the_two_sided_binomial(case):
    better, moved = case
    assert stats.sign_test(better, moved - better) == pytest.approx(scipy.binomtest(*case).pvalue)


@seeded
@given(st.lists(st.booleans(), min_size=1, max_size=8), st.integers(1, 8))
def test_estimators_are_the_mean_over_every_choice_of_k_runs(runs, k):
    choices = list(combinations(runs, k))
    for estimate, over in ((stats.pass_at_k, any), (stats.pass_hat_k, all)):
        wanted = pytest.approx(fmean(map(over, choices))) if choices else None
        assert estimate(sum(runs), len(runs), k) == wanted


@seeded
@given(st.integers(0, 8), st.integers(1, 8), st.integers(0, 20))
def test_the_tasks_needed_give_the_exact_sign_test_its_power(worse, lead, unmoved):
    better = worse + lead
    tasks = better + worse + unmoved
    needed = stats.paired_tasks_needed(better, worse, tasks)
    moved = list(range(1, needed + 1))
    most_worse = scipy.binom.ppf(0.025, moved, 0.5) - 1
    rejects = scipy.binom.cdf(most_worse, moved, worse / (better + worse))
    power = sum(scipy.binom.pmf(moved, needed, (better + worse) / tasks) * rejects)
    assert power >= 0.78
    assert power <= 0.95 or needed < 20


@seeded
@given(logs, st.randoms(use_true_random=False))
def test_a_reports_bounds_hold_however_undecided_runs_end(lines, random):
    report = build_report(lines)
    ended = [
        line if line.outcome.decided else RunLine(**dict(line) | {"outcome": random.choice("01")})
        for line in lines
    ]
    random.shuffle(ended)
    final = build_report(ended)
    assert final.complete
    assert 0 <= final.tasks_passed - report.tasks_passed <= report.tasks_unfinished


@seeded
@given(
    logs,
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from([str.upper, str.title, str.lower]),
    st.sampled_from([("PASS", "FAIL"), ("true", "false"), ("1", "0"), ("Passed", "Failed")]),
)
def test_a_log_reads_the_same_however_it_was_saved(lines, separator, encoding, end, case, words):
    spelt = dict(zip(("pass", "fail"), words, strict=True))
    header = list(map(case, ("task", "trial", "outcome")))
    rows = [(one.task, one.trial, spelt.get(one.outcome, case(one.outcome))) for one in lines]
    csv.writer(table := io.StringIO(), delimiter=separator, lineterminator=end).writerows(
        [header, *rows]
    )
    objects = end.join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)
    for text in (table.getvalue(), objects):
        assert [line for _, line in numbered_lines("log", text.encode(encoding))] == lines


@seeded
@given(st.binary(max_size=60), st.sampled_from([b"", b"task,trial,outcome\n", b'{"task":']))
def test_any_log_reads_or_is_refused(data, start):
    with suppress(InputError):
        assert numbered_lines("log", start + data)


@seeded
@given(sentences, json_values, st.sampled_from([str.upper, str.title, str.lower]), st.booleans())
def test_a_task_loads_the_same_however_it_was_typed(goal, value, case, windows):
    def fields(name):
        check = {name("type"): name("json"), name("path"): "c.json", name("equals"): value}
        return {name("goal"): goal, name("kind"): name("single-file"), name("checks"): [check]}

    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n") + "\r\n" if windows else text

    clean = make_task({"task.yaml": None, "task.json": json.dumps(fields(str))})
    typed = json.dumps(fields(case), indent=2, ensure_ascii=False)
    again = make_task({"task.yaml": None, case("task.yaml"): saved(typed), "check.py": CHECK})
    assert again.digest == clean.digest
    assert load(trees.nested(task_folder(clean), "timeout")).tasks[0].digest == clean.digest


@seeded
@given(
    st.sampled_from(["t/task.yaml", "t/task.json", "plan.yaml", "tasks.json"]),
    st.recursive(
        json_values,
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(
                st.sampled_from("id goal input checks type tasks trials check path equals".split()),
                inner | st.sampled_from(["file", "json", "tests", "t", "..", "/"]),
            )
        ),
    ),
)
def test_any_document_loads_or_is_refused(name, document):
    text = json.dumps(document) if name.endswith("json") else yaml.safe_dump(document)
    with suppress(InputError):
        assert load(task_files("t", {"task.yaml": None}) | {name: text}).tasks


@seeded
@given(
    st.text('ab01 .=#\n\r{}"\\é', max_size=40),
    st.text('ab01 .=#\n{}"\\é', max_size=40),
    st.sampled_from(["py", "json", "txt"]),
)
def test_no_flawed_ending_or_variation_is_the_reference_itself(before, after, ending):
    task = make_task({f"start/a.{ending}": before, f"reference/a.{ending}": after})
    made = [one for flaw in FLAWS.values() for one in flaw.endings(task)]
    assert all(one.folder != task.solved for one in [*made, *variations(task).values()])


@seeded
@given(files)
def test_every_kind_of_archive_gives_the_same_tree(content):
    wanted = tree(content)
    backslashes = {path.replace("/", "\\"): data for path, data in content.items()}
    assert read("a.zip", zipped(content)) == read("a.ZIP", zipped(backslashes)) == wanted
    assert read("a.tgz", tarred(content)) == archives.unpack(archives.pack(wanted)) == wanted


@seeded
@given(
    files,
    st.sampled_from(["a.zip", "a.tgz"]),
    st.floats(0, 1, exclude_max=True),
    st.integers(0, 255),
)
def test_a_damaged_archive_is_refused_or_holds_only_true_content(content, name, place, flip):
    data = bytearray(zipped(content) if name == "a.zip" else tarred(content))
    at = int(place * len(data))
    data[at] ^= flip
    with suppress(InputError):
        found = read(name, bytes(data if flip else data[:at]))
        assert {entry.data for entry in found.values()} <= {*content.values(), b""}


@seeded
@given(st.lists(st.sampled_from(["..", ".", "a", "/", "\\", "C:", " "]), min_size=1, max_size=7))
def test_no_member_lands_outside(parts):
    with suppress(InputError):
        for path in read("a.zip", zipped({"".join(parts): "x", "keep": "y"})):
            assert not {"..", ".", ""} & set(path.split("/"))
