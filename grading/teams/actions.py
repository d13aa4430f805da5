import re
from collections import Counter

from django.db import transaction

from agentcore.errors import InputError
from agentcore.text import printable, shorten
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment
from courses.auditlog.actions import record
from courses.codes import as_code
from courses.rosters.models import Membership
from courses.sheets.matching import Directory
from courses.sheets.people import Person
from courses.teams.actions import team_of
from courses.teams.models import Team, TeamMember


def _put(team: Team, assignment: Assignment, users: list[User]) -> None:
    for user in users:
        TeamMember.objects.update_or_create({"team": team}, assignment=assignment, user=user)


@transaction.atomic
def change_own_team(assignment: Assignment, code: str, *, actor: User) -> None:
    """With no code they leave. After an upload, a new team would be a new set of attempts."""
    own = team_of(assignment, actor)
    if not assignment.is_open_for(actor):
        raise InputError("This assignment is closed.")
    if actor.submissions.filter(team__assignment=assignment).exists():
        raise InputError("You have a submission already, so only staff can change your team.")
    teams = assignment.teams.all()
    team = teams.filter(code=as_code(code)).first() if code else assignment.teams.create()
    if not team:
        raise InputError("No team has this code. Ask a teammate for theirs.")
    if team != own and team.members.count() >= assignment.team_size:
        raise InputError(f"That team is full. The most is {assignment.team_size}.")
    _put(team, assignment, [actor])
    action = "joined a team in" if code else "left a team in"
    record(action, assignment, actor=actor, course=assignment.course)


@transaction.atomic
def set_teams(assignment: Assignment, text: str, *, actor: User) -> int:
    """A line is a team. Submissions keep the members that they were uploaded with."""
    reread(assignment)
    lines = _read_teams(assignment, text)
    teams = dict(TeamMember.objects.filter(assignment=assignment).values_list("user", "team"))
    sizes = Counter(teams.values())
    used = set(assignment.teams.filter(submissions__isnull=False).values_list("pk", flat=True))
    for places in lines:
        users = [place.user for place in places]
        theirs = [teams[user.pk] for user in users if user.pk in teams]
        # Carrying on a team keeps its attempts and its budget, unless it goes on without them.
        whole = [pk for pk in theirs if theirs.count(pk) == sizes[pk]]
        if len(set(theirs)) == 1 and len(whole) == len(users):
            continue
        kept = max(whole, key=used.__contains__, default=None)
        _put(
            assignment.teams.get(pk=kept) if kept else assignment.teams.create(), assignment, users
        )
        members = ", ".join(user.email for user in users)
        record("set a team in", assignment, actor=actor, course=assignment.course, members=members)
    return len(lines)


def _read_teams(assignment: Assignment, text: str) -> list[list[Membership]]:
    directory = Directory(
        (one.person, one) for one in assignment.course.memberships.students().by_name()
    )
    lines, problems, seen = [], [], set()
    for number, line in enumerate(text.splitlines(), 1):
        team = []
        for word in re.findall(r"[^\s,;<>]+", line):
            person = Person(word.lower()) if "@" in word else Person("", "", word, word)
            found = directory.matches(person) or directory.matches(person._replace(student_id=""))
            if len(found) != 1:
                problems.append(f"Line {number}: no one student is {printable(shorten(word, 80))}.")
            elif found[0] in seen:
                problems.append(f"Line {number}: {found[0]} is listed twice.")
            team += found
            seen.update(found)
        if len(team) > assignment.team_size:
            problems.append(f"Line {number}: a team may have at most {assignment.team_size}.")
        lines += [team] if team else []
    if problems:
        raise InputError(*problems)
    return lines
