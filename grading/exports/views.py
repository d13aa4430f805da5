import base64
import io
from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.shortcuts import get_object_or_404, render

from courses import access
from courses.assignments.models import Assignment
from courses.downloads import attachment, csv_response, download, file_name
from courses.forms import UploadField, act_on, posted
from courses.rosters.models import Membership, Role
from courses.sheets.cells import workbook_of
from courses.sheets.filling import fill_in
from grading.exports import inspect_logs, tables
from grading.exports.bundles import submissions_zip
from grading.gradebook.sheet import Sheet, published
from grading.submissions.models import Submission


class LmsForm(forms.Form):
    file = UploadField(
        label="Your LMS's gradebook",
        help_text="As Canvas, Moodle, Blackboard or Brightspace gives it to you.",
    )
    column = forms.CharField(
        label="Its column",
        required=False,
        max_length=200,
        help_text="If it has another name there.",
    )
    zero_missing = forms.BooleanField(
        label="Give 0 for missing work, once uploads have closed", required=False
    )


def _scope(
    request: HttpRequest, course_id: int
) -> tuple[Membership, Assignment | None, list[Assignment]]:
    viewer = access.member(request, course_id, Role.TA, archived=True)
    assignments = published(viewer.course)
    if not (wanted := request.GET.get("assignment")):
        return viewer, None, assignments
    if not (chosen := [one for one in assignments if str(one.pk) == wanted]):
        raise Http404
    return viewer, chosen[0], chosen


def exports(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer, assignment, assignments = _scope(request, course_id)
    form = LmsForm(**posted(request))
    if not assignment:
        del form.fields["column"]
    context: dict[str, Any] = {"viewer": viewer, "assignment": assignment, "form": form}

    if assignment:
        context["counting"] = inspect_logs.choices(assignment)

    def fill(fields: dict[str, Any]) -> HttpResponse:
        sheet, file = Sheet(viewer.course, assignments), fields["file"]
        columns = tables.lms_columns(sheet, fields["zero_missing"])
        if title := fields.get("column"):
            columns = [replace(columns[0], title=title)]
        students = {one.user: one.person for one in sheet.students}
        filled = fill_in(file.name, file.read(), students, columns)
        stem, _, ending = file.name.rpartition(".")
        name = file_name(f"{stem} filled", "xls" if ending.lower() == "xls" else "csv")
        # In the page itself, so that a class's grades are kept nowhere else.
        found = {"filled": filled, "name": name, "data": base64.b64encode(filled.data).decode()}
        return render(request, "grading/exports.html", context | found)

    return act_on(form, fill) or render(request, "grading/exports.html", context)


def export(request: HttpRequest, course_id: int, name: str) -> HttpResponseBase:
    viewer, assignment, assignments = _scope(request, course_id)
    what, _, ending = name.partition(".")
    title = f"{assignment or viewer.course} {what}"
    if name == "runs.csv":
        return csv_response(title, tables.runs_table(assignments))
    if name == "submissions.zip":
        bundle = submissions_zip(assignments)
        return FileResponse(bundle, as_attachment=True, filename=file_name(title, ending))
    if name == "inspect.zip":
        logs, headers = inspect_logs.class_zip(assignments), attachment(title, ending)
        return StreamingHttpResponse(logs, content_type="application/zip", headers=headers)
    if name == "inspect.json" and assignment:
        return _inspect_log(assignment, request.GET.get("submission", ""))
    if name not in ("grades.csv", "grades.xlsx"):
        raise Http404
    table = tables.assignment_table if assignment else tables.course_table
    rows = table(Sheet(viewer.course, assignments))
    return (
        csv_response(title, rows) if ending == "csv" else download(title, ending, workbook_of(rows))
    )


def _inspect_log(assignment: Assignment, receipt: str) -> FileResponse:
    try:
        submission = get_object_or_404(Submission, team__assignment=assignment, receipt=receipt)
    except ValidationError:
        raise Http404 from None
    if not (log := next(inspect_logs.logs_of(assignment, [submission]), None)):
        raise Http404("This submission has no runs of an agent.")
    return FileResponse(io.BytesIO(log.data), as_attachment=True, filename=log.name)
