"""The starter set, with its hidden tasks drawn afresh from a secret seed.

A template writes a small project, a goal and a solution from the dice. Some also have a negative
twin: the same goal, over files that give a reason to decline. `judge.py` is the check of them all.
"""

from collections.abc import Callable, Sequence
from functools import partial

from agentcore import archives, trees
from agentcore.examples import STARTER_TASKS
from agentcore.examples.drawing import finding, multi_file, single_file
from agentcore.examples.drawing.dice import Dice
from agentcore.examples.drawing.draft import Draft
from agentcore.limits import UploadLimits
from agentcore.tasks import load_tasks
from agentcore.tasks.task import MULTI_FILE, NEGATIVE
from agentcore.trees import Tree

TWINNED = (
    single_file.prices,
    finding.lifetime,
    finding.profile,
    finding.booking,
    multi_file.port,
)
# As many of each kind as the shipped set hides.
_MIX: dict[str, tuple[int, Sequence[Callable[[Dice], Draft]]]] = {
    "single-file": (4, single_file.TEMPLATES),
    "find-then-change": (4, finding.TEMPLATES),
    MULTI_FILE: (3, multi_file.TEMPLATES),
    NEGATIVE: (3, [partial(template, decline=True) for template in TWINNED]),
}


def draw_starter(seed: bytes) -> Tree:
    dice = Dice(seed)
    tree = _public_part()
    for kind, (number, templates) in _MIX.items():
        for template in dice.sample(templates, number):
            own = dice.fork()
            name = f"{dice.name().lower()}-{dice.randbytes(3).hex()}"
            tree |= trees.nested(template(own).folder(kind, own), name)
    return dict(sorted(tree.items()))


def _public_part() -> Tree:
    shipped = archives.read_path(STARTER_TASKS, UploadLimits())
    kept = {"plan.yaml", *load_tasks(shipped, "starter", UploadLimits()).public}
    return {path: entry for path, entry in shipped.items() if path.partition("/")[0] in kept}
