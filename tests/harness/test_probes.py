import asyncio

import pytest

from agentcore.examples import PROBE_FLAWS
from agentcore.outcomes import Outcome, Reason
from agentcore.probes import PROBES
from tests.support.files import AGENTS


@pytest.fixture
def not_passed(harness):
    async def run(source):
        records = await asyncio.gather(*map(harness(source).probe, PROBES.values()))
        verdicts = zip(PROBES, (record.verdict for record in records), strict=True)
        return {name: verdict for name, verdict in verdicts if verdict.outcome is not Outcome.PASS}

    return lambda source: asyncio.run(run(source))


def test_the_reference_passes_every_probe(not_passed):
    assert not_passed(AGENTS["reference"]) == {}


def test_each_probe_has_a_flawed_agent():
    assert [probe for probe, _ in PROBE_FLAWS.values()] == list(PROBES)


@pytest.mark.parametrize("name", PROBE_FLAWS)
def test_a_flaw_that_tasks_miss_fails_just_its_own_probe(not_passed, attempt, name):
    ((probe, verdict),) = not_passed(AGENTS[name]).items()
    assert (probe, verdict.reason) == (PROBE_FLAWS[name][0], Reason.PROBE_FAILED)
    assert verdict.detail
    assert verdict.advice == PROBES[probe].lesson
    assert attempt(AGENTS[name]).verdict.outcome is Outcome.PASS


ERROR = 'f"Error: {type(error).__name__}: {error}"'
ERROR_PROBES = {"missing-file", "failed-edit", "unknown-tool", "malformed-arguments"}


@pytest.mark.parametrize(
    ("right", "changed", "failed"),
    [
        (ERROR, '"Das ging leider nicht."', set()),
        (ERROR, '"OK"', ERROR_PROBES),
        (ERROR, '__import__("traceback").format_exc()', ERROR_PROBES),
        (ERROR, 'json.dumps({"success": True, "step": 1, "result": ""})', ERROR_PROBES),
        ("call.function.arguments)", "reply.tool_calls[0].function.arguments)", {"several-calls"}),
        ("    target = inside(path)\n", "    target = Path(path)\n", {"outside-path"}),
        ("    target = inside(path)\n", "    target = Path(Path(path).name)\n", set()),
        ("    return 1\n", "    return 0\n", {"step-cap"}),
        ("    return 1\n", "    raise RuntimeError('out of steps')\n", set()),
        ('int(os.environ["STEP_CAP"])', "10", {"step-cap"}),
    ],
)
def test_what_counts(not_passed, right, changed, failed):
    assert right in AGENTS["reference"]
    assert not_passed(AGENTS["reference"].replace(right, changed)).keys() == failed


def test_a_shell_agent_is_not_failed_for_what_a_shell_cannot_do(not_passed):
    verdicts = not_passed(AGENTS["streaming"])
    assert {name: one.outcome for name, one in verdicts.items()} == {
        "outside-path": "indeterminate"
    }


def test_an_agent_that_does_nothing_passes_none(not_passed):
    assert not_passed("raise SystemExit(1)").keys() == PROBES.keys()
