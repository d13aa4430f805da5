import random
import warnings

import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from agentcore import stats
from agentcore.gateway.steps import steps_of
from agentcore.outcomes import Verdict
from agentcore.review.claims import false_claim
from agentcore.review.health import Finding, task_health
from agentcore.review.likeness import likeness_of
from agentcore.review.parting import first_parting
from agentcore.runs.records import RunRecord
from tests.support.records import leaving, transcript


@pytest.mark.parametrize("seed", range(5))
def test_kappa_and_its_interval_match_statsmodels(seed):
    chance = random.Random(seed)
    for _ in range(100):
        size, most = chance.choice([2, 2, 3]), chance.choice([2, 10, 500])
        table = [[chance.randrange(most) for _ in range(size)] for _ in range(size)]
        if (ours := stats.cohens_kappa(table)) is None:
            assert sum(map(bool, sum(table, []))) <= 1  # noqa: RUF017
            continue
        with warnings.catch_warnings(action="ignore"):
            theirs = cohens_kappa(table)
        assert ours.value == pytest.approx(theirs.kappa)
        if theirs.var_kappa > 1e-12:
            assert ours[1:] == pytest.approx((theirs.kappa_low, theirs.kappa_upp))
        else:
            assert ours[1:] == pytest.approx((ours.value, ours.value), abs=1e-5)


@pytest.mark.parametrize(
    "closing, claims",
    [
        ("Done.", True),
        ("I\u2019ve set the timeout to 30.", True),
        ("The timeout is now 30 and all tests pass.", True),
        ("I couldn\u2019t find the setting, so I changed nothing.", False),
        ("I was unable to complete the task.", False),
        ("Done. I set the timeout to 30 and did not touch other files.", True),
        ("The task is incomplete: no file was changed.", False),
        ("Which file do you mean?", False),
    ],
)
def test_a_claim_of_success(closing, claims):
    said = transcript(closing=closing)
    assert bool(false_claim(leaving({}, said))) == claims
    assert not false_claim(leaving({"settings.txt": "timeout=30"}, said))


def test_where_trials_part():
    read, write = ("read", {"a": 1, "b": 2}, "x"), ("write", {}, "ok")

    def parting(*trials):
        found = first_parting([steps_of(one) for one in trials])
        return found and (found.position, found.how.split()[-1])

    same = transcript(("read", {"b": 2, "a": 1}, "x"), write)
    assert parting(transcript(read, write), same) is None
    assert parting(same, same, transcript(read, read)) == (2, "things")
    assert parting(same, transcript(read, ("write", {}, "denied"))) == (2, "results")
    assert parting(same, transcript(read, write, closing="Finished")) == (3, "differ")


def test_one_bug_in_several_wordings_is_alike():
    wordings = [
        "return sum(o['amount'] for o in orders if o['status'] != 'refund')",
        '# No refunds\nreturn sum(o["amount"] for o in orders if o.get("status") != "refund")',
        "t = 0\nfor o in orders:\n  if o['status'] != 'refund':\n    t += o['amount']\nreturn t",
    ]
    first, *others = (
        likeness_of(leaving({"settings.txt": f"name=demo\n{one}"})) for one in wordings
    )
    assert all(map(first.closeness, others))
    elsewhere = leaving({"settings.txt": f"name=demo\n{wordings[0]}"}, complaint="It sorts badly.")
    assert not first.closeness(likeness_of(elsewhere))


def test_crashes_are_alike_by_their_error():
    def crash(error):
        verdict = Verdict(reason="crashed", detail=f"It exited with code 1. {error}")
        return likeness_of(RunRecord(verdict=verdict))

    assert crash("KeyError: 'path'").closeness(crash("KeyError: 'content'"))
    assert not crash("KeyError: 'path'").closeness(crash("ImportError: no module named path"))


def test_each_kind_of_sick_task_is_found_and_no_healthy_one():
    chance = random.Random(1)
    agents = []
    for _ in range(120):
        skill = chance.random()
        tallies = {f"fine{at}": [3 * (skill + chance.gauss(0, 0.2) > 0.4), 3] for at in range(12)}
        tallies |= {"broken": [0, 3], "easy": [3, 3], "backward": [3 * (skill < 0.5), 3]}
        agents.append(tallies | {"flaky": [sum(chance.random() < 0.6 for _ in "abc"), 3]})
    found = task_health(sorted(agents[0]), agents, {"fine0": 2})
    assert [(one.task, *one.findings) for one in found if one.findings] == [
        ("broken", Finding.ALL_FAIL),
        ("backward", Finding.BACKWARD),
        ("fine0", Finding.BLAMED),
        ("flaky", Finding.FLAKY),
        ("easy", Finding.SATURATED),
    ]
    assert all(one.separation > 0.4 for one in found if one.task.startswith("fine"))
    assert not any(one.findings for one in task_health(["broken"], agents[:4], {}))
