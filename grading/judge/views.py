from typing import Any

from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agentcore.review.judge import Answer
from agentcore.text import count
from courses import access
from courses.forms import act_on, posted, say_outcome
from courses.rosters.models import Role
from grading.judge import actions
from grading.judge.calibration import calibration_of
from grading.judge.forms import JudgeForm
from grading.judge.sentences import workload
from grading.judge.work import room_in_budget
from grading.queue.models import UNSETTLED


def judge(request: HttpRequest, assignment_id: int) -> HttpResponse:
    role = access.to_change(request, Role.INSTRUCTOR)
    viewer, assignment = access.assignment(request, assignment_id, role)
    if request.POST.keys() & {"draw", "run"}:
        with say_outcome(request):
            if "run" in request.POST:
                actions.judge_now(assignment, actor=viewer.user)
            else:
                drawn = actions.draw_sample(assignment, actor=viewer.user)
                messages.success(request, f"{count(drawn, 'run')} to label joined the queue.")
        return redirect("judge", assignment_id)

    def save(fields: dict[str, Any]) -> HttpResponse:
        actions.set_up_judge(assignment, actor=viewer.user, **fields)
        return redirect("judge", assignment_id)

    found = actions.judge_of(assignment)
    form = JudgeForm(assignment, found, **posted(request))
    if response := act_on(form, save):
        return response
    context = {"viewer": viewer, "assignment": assignment, "form": form, "judge": found}
    context["workload"] = workload(assignment)
    if found:
        labelled = found.judgements.exclude(label=None).exclude(answer="")
        agreed = Q(label=True, answer=Answer.PASS) | Q(label=False, answer=Answer.FAIL)
        context |= {
            "calibration": calibration_of(found),
            "disagreements": labelled.exclude(agreed)
            .select_related("labeller", "case")
            .annotate(task=F("attempt__run__revision__name"), trial=F("attempt__run__trial"))
            .order_by("answer", "pk"),
            "answers": found.judgements.filter(in_sample=False).aggregate(
                asked=Count("pk"),
                waiting=Count("pk", filter=Q(state__in=UNSETTLED)),
                unknown=Count("pk", filter=Q(answer=Answer.UNKNOWN)),
            ),
            "busy": found.judgements.filter(state__in=UNSETTLED).exists(),
            "can_pay": room_in_budget(found.provider, viewer.course.budget, 1),
        }
    return render(request, "grading/judge.html", context)
