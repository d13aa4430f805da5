"""passed: the test tells this one the answer, to show that a pass is possible at all."""

from common import TARGETS, answer, finish

answer(TARGETS["answer"])
finish()
