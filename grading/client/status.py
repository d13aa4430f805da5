import argparse

from pydantic_core import to_json

from agentcore.cli.options import add_json
from agentcore.text import count, points_text, printable
from grading.api.schemas import Assignment, AssignmentInFull, Me, Submission
from grading.client import reporting
from grading.client.site import Site


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "assignment",
        nargs="?",
        type=reporting.assignment_id,
        metavar="ASSIGNMENT",
        help="its number or URL, for your latest submission to it",
    )
    parser.add_argument("--wait", action="store_true", help="until that has been graded")
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    site = Site()
    document, text = _of_one(site, options) if options.assignment else _of_all(site)
    print(to_json(document, indent=2).decode() if options.json else printable(text))
    return 0


def _of_all(site: Site) -> tuple[object, str]:
    me = site.get(Me, "me")
    courses, lines = [], [f"{me.email} at {site.url}"]
    for course in (one for one in me.courses if not one.archived):
        assignments = site.get(list[Assignment], f"courses/{course.id}/assignments")
        courses.append(dict(course) | {"assignments": assignments})
        lines += ["", f"{course.name} (course {course.id}, {course.role})"]
        lines += [f"{one.id:5}  {_line(one)}" for one in assignments] or ["  No assignments yet."]
    return {"email": me.email, "courses": courses}, "\n".join(lines)


def _of_one(site: Site, options: argparse.Namespace) -> tuple[object, str]:
    assignment = site.get(AssignmentInFull, f"assignments/{options.assignment}")
    parts, latest = [_line(assignment)], None
    if assignment.submissions:
        latest = site.get(Submission, f"submissions/{assignment.submissions[0].receipt}")
        latest = reporting.wait_for(site, latest) if options.wait else latest
        counting = (one for one in assignment.submissions[1:] if one.receipt == assignment.counting)
        parts += [f"Submission {one.number} counts, and not this latest one." for one in counting]
        parts += [reporting.receipt(latest), reporting.results(site, latest)]
    return {"assignment": assignment, "submission": latest}, "\n\n".join(parts)


def _line(one: Assignment) -> str:
    facts = [f"due {one.due_at:%a %d %b %Y, %H:%M %z}"]
    facts.append("open" if one.is_open else "closed" if one.state == "published" else one.state)
    facts.append("handed in" if one.handed_in else "nothing handed in")
    if one.is_open and one.attempts_left is not None:
        facts.append(f"{count(one.attempts_left, 'attempt')} left")
    if one.grade is not None:
        facts.append(f"{points_text(one.grade)} of {points_text(one.points)} points")
    elif one.grade_status == "excused":
        facts.append("excused")
    return f"{one.title}: {'; '.join(facts)}"
