"""Judgements, as a kind of queued work."""

from collections.abc import Coroutine, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, Q

from agentcore.errors import ProviderError
from agentcore.gateway.live import LiveModel
from agentcore.gateway.meter import Spent
from agentcore.review.judge import MOST_TOKENS_IN, MOST_TOKENS_OUT, Opinion, ask_judge, unknown
from agentcore.runs.harness import MOST_ATTEMPTS
from courses.budgets.amounts import Amount
from courses.budgets.models import Budget
from courses.providers.models import Provider
from grading.judge.actions import reconsider, start_due_judges
from grading.judge.models import Judgement
from grading.providers.actions import retest_if_due, suspect
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.queue.models import WorkState
from grading.review.verdicts import apply_verdicts
from grading.spending.ledger import bill

_MOST = Spent(tokens_in=MOST_TOKENS_IN, tokens_out=MOST_TOKENS_OUT)
Result = tuple[Opinion | ProviderError, Spent]


def _wanted() -> Q:
    is_asked = Q(in_sample=True) | Q(judge__trusted=True)
    return is_asked & Q(
        judge__retired=False,
        judge__assignment__paused=False,
        judge__base_url=F("judge__provider__base_url"),
    )


def room_in_budget(provider: Provider, budget: Budget, answers: int) -> bool:
    most = Amount(_MOST.tokens, provider.prices.microdollars(_MOST))
    return budget.cap.covers(budget.spent + most * answers)


class Judgements(Kind[Judgement, Result]):
    model = Judgement

    def claim(self, free: int, held: Sequence[Judgement]) -> list[Judgement]:
        ready = leases.waiting(Judgement.objects.filter(_wanted()))
        claimed: list[Judgement] = []
        for provider in Provider.objects.filter(pk__in=ready.values("judge__provider"), trouble=""):
            with transaction.atomic():
                budget = Budget.objects.get(course=provider.course_id)
                own = Judgement.objects.filter(judge__provider=provider)
                running = own.filter(state=WorkState.RUNNING).count()
                most = min(free - len(claimed), provider.concurrency - running)
                while most > 0 and not room_in_budget(provider, budget, running + most):
                    most -= 1
                rows = own.filter(_wanted()).select_related("judge__provider")
                claimed += leases.claim(rows, most) if most > 0 else []
        return claimed

    def job(self, work: Judgement, executor: Executor) -> Coroutine[Any, Any, Result]:
        judge = work.judge
        model = LiveModel(executor.client, judge.provider.endpoint(judge.model), MOST_TOKENS_OUT)
        asked = work.sentence, work.attempt.run.revision.goal, judge.prompt, work.attempt.unpack()

        async def ask() -> Result:
            said: Opinion | ProviderError
            try:
                said = await ask_judge(model, *asked)
            except ProviderError as error:
                said = error
            return said, model.meter.spent if model.meter else Spent()

        return ask()

    def save(self, work: Judgement, result: Result) -> None:
        said, spent = result
        bill(work.judge.provider, spent)
        if isinstance(said, Opinion):
            leases.finish(work, **dict(said))
        else:
            suspect(work.judge.provider, str(said))
            self.save_fault(work, str(said))

    def save_fault(self, work: Judgement, cause: str) -> None:
        if work.faults + 1 < MOST_ATTEMPTS:
            leases.fail(work, cause)
        else:
            leases.finish(work, **dict(unknown(f"It could not be asked. {cause}")))

    def settle(self, ended: Sequence[Judgement]) -> None:
        Judgement.objects.filter(pk__in=[one.pk for one in ended], state=WorkState.HELD).update(
            state=WorkState.DONE, **dict(unknown("Workers kept stopping while they asked it."))
        )
        for judge in {one.judge for one in ended if one.in_sample}:
            reconsider(judge)
        if ended:
            apply_verdicts({one.attempt_id for one in ended}, "The judge decided one of its runs.")

    def sweep(self) -> None:
        start_due_judges()
        waiting = Judgement.objects.filter(_wanted(), state=WorkState.QUEUED)
        retest_if_due(waiting.values("judge__provider"))
