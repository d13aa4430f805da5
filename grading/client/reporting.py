"""An assignment's id from what was typed, and a submission as text for a terminal."""

import argparse
import re
import sys

from agentcore.reports.report import headline
from agentcore.reports.summary import summarise
from agentcore.text import count, points_text, printable
from grading.api.schemas import Submission
from grading.client.site import Site


def id_in(kind: str, typed: str) -> int:
    if not (found := re.fullmatch(rf"(?:.*/{kind}s/)?([0-9]{{1,15}})(?:/.*)?", typed)):
        raise argparse.ArgumentTypeError(f"give the {kind}'s number, which `thrice status` lists")
    return int(found[1])


def assignment_id(typed: str) -> int:
    return id_in("assignment", typed)


def progress(submission: Submission) -> str:
    if submission.state == "paused":
        return (
            "Grading is paused on the site, and goes on by itself. The upload and its time stand."
        )
    if submission.uploads_ahead:
        return f"It is in the queue, behind {count(submission.uploads_ahead, 'upload')}."
    return f"{submission.runs_finished} of {count(submission.runs, 'run')} finished."


def wait_for(site: Site, submission: Submission) -> Submission:
    said, answers = "", site.watch(Submission, f"submissions/{submission.receipt}")
    while submission.state != "finished":
        if said != (said := progress(submission)):
            print(said, file=sys.stderr)
        submission = next(answers)
    return submission


def receipt(submission: Submission) -> str:
    lines = [f"Submission {submission.number} is stored, with the receipt {submission.receipt}"]
    if submission.days_late:
        lines.append(f"It is {count(submission.days_late, 'day')} late.")
    if submission.needs_confirming:
        lines.append("It does not count until you confirm it, on its page or with --confirm-late.")
    return printable("\n".join([*lines, *submission.notes, *submission.problems]))


def results(site: Site, submission: Submission) -> str:
    parts = []
    if submission.state != "finished":
        parts.append(progress(submission))
    else:
        report = f"Public tasks: {summarise(submission.report)}" if submission.report else ""
        parts += [report, *(one for one in submission.advice if printable(one) not in report)]
        if (hidden := submission.hidden) and hidden.tasks:
            parts.append(f"Hidden tasks: {headline(hidden, hidden.trials)}.")
        parts.append("\n".join(["Rubric", *_items(submission)]))
        if submission.points is not None:
            parts.append(f"{points_text(submission.points)} points by the rubric.")
    return printable("\n\n".join(filter(None, [*parts, site.url + submission.page])))


def _items(submission: Submission) -> list[str]:
    lines = []
    for item in submission.items:
        earned = "" if item.earned is None else f"{points_text(item.earned)} of "
        lines.append(f"  {item.title}: {item.status} ({earned}{points_text(item.points)} points)")
        lines += [f"    {item.evidence}"] if item.evidence else []
    return lines
