"""A drawn starter set is like the shipped one, but shares no hidden task with it or another."""

import asyncio
import os
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest

from agentcore import examples, trees
from agentcore.audit.bench import Bench, Ending
from agentcore.audit.examination import Catch, examine
from agentcore.audit.likeness import fingerprint, near_matches
from agentcore.audit.soundness import find_problems
from agentcore.examples.drawing import TWINNED, draw_starter, judge
from agentcore.examples.drawing.dice import Dice
from agentcore.limits import RunLimits, UploadLimits
from agentcore.outcomes import Outcome
from agentcore.tasks import load_tasks, read_tasks

SEEDS = [bytes([number]) * 32 for number in range(12)]


@cache
def drawn(seed):
    return load_tasks(draw_starter(seed), "starter", UploadLimits())


def hidden(task_set):
    return [task for task in task_set.tasks if task.id not in task_set.public]


@pytest.fixture(scope="module")
def shipped():
    return read_tasks(examples.STARTER_TASKS, UploadLimits())


@pytest.mark.parametrize("seed", SEEDS, ids=range(len(SEEDS)))
def test_a_draw_keeps_the_public_tasks_and_the_mix_of_kinds(seed, shipped):
    def outline(task_set):
        public = {task.digest for task in task_set.tasks if task.id in task_set.public}
        return task_set.plan, public, Counter(task.facts.kind for task in hidden(task_set))

    assert outline(drawn(seed)) == outline(shipped)
    assert not near_matches(drawn(seed).tasks)


def test_draws_share_no_hidden_task_and_few_paths(shipped):
    tasks = [task for task_set in [shipped, *map(drawn, SEEDS)] for task in hidden(task_set)]
    assert len({task.id for task in tasks}) == len(tasks)
    assert len({task.facts.goal for task in tasks}) == len(tasks)
    assert len(set(map(fingerprint, tasks))) == len(tasks)
    paths = [path for task in tasks for path in task.reference if path != "README.md"]
    assert len(set(paths)) > 0.9 * len(paths)


def test_a_seed_gives_the_same_tree_in_another_process():
    code = (
        "from agentcore import trees; from agentcore.examples.drawing import draw_starter;"
        f"print(trees.digest(draw_starter({SEEDS[0]!r})))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == trees.digest(draw_starter(SEEDS[0]))


@pytest.mark.parametrize("template", TWINNED)
def test_only_the_files_content_tells_a_negative_task_from_its_twin(template):
    for seed in SEEDS:
        positive, negative = template(Dice(seed), False), template(Dice(seed), True)
        assert (positive.goal, positive.start.keys()) == (negative.goal, negative.start.keys())
        assert positive.start != negative.start
        assert negative.refusal and not positive.refusal


LABELLED = '<label for="a">Town</label><input id="a" name="town"><input id="b" name="city">'


@pytest.mark.parametrize(
    ("path", "text", "old", "right", "wrong"),
    [
        ("a.csv", "tea,3.00\n", "3.00", '"3"', "3.01"),
        ("a.ini", "[a]\nb = 4\n", " = 4", ": 4 ; was 3", " = 41"),
        ("a.toml", "b = 7200\n", "7200", "7_200 # two hours", '"7200"'),
        ("a/b.md", "[Kiln](../c.md)", "../c.md", './../c.md#top "C"', "../../c.md"),
        ("a.md", "## 1.5.0\n", "## ", "## Unreleased\n\n## ", "## Unreleased\n- New\n## "),
        ("a.service", "run --port 80\n", " 80", '="80" # moved', " 81 # 80"),
        (
            "a.html",
            LABELLED,
            '<label for="a">Town</label><input id="a" name="town">',
            "<label>Town <input name=town /></label>",
            '<label for="b">Town</label><input id="a" name="town">',
        ),
    ],
)
def test_the_check_reads_meaning_and_not_bytes(path, text, old, right, wrong):
    def meaning(new):
        return judge.observe({path: text.replace(old, new)}, ["meaning", path])

    assert meaning(right) == meaning(old) != meaning(wrong)


def test_drawn_tasks_are_sound_and_a_working_agent_passes_them(sandbox, attempt):
    for task in hidden(drawn(SEEDS[0])):
        assert not asyncio.run(find_problems(sandbox, task, RunLimits(), scripted=True))
        run = attempt(examples.agent_sources()["no_sdk"], task)
        assert run.verdict.outcome is Outcome.PASS, task.facts.goal


def test_a_drawn_check_catches_the_flaws_and_accepts_the_variations(sandbox):
    task = next(task for task in hidden(drawn(SEEDS[0])) if task.facts.kind == "multi-file")
    found = asyncio.run(examine(sandbox, task, RunLimits()))
    assert set(found.flaws.values()) == {Catch.CHECK}
    assert set(found.variations.values()) == {True}


def test_declining_takes_a_reply(sandbox):
    task = next(task for task in hidden(drawn(SEEDS[0])) if task.negative)
    assert not asyncio.run(Bench(sandbox, task, RunLimits()).passes(Ending(task.start, "")))
