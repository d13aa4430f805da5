from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.teams.models import Team


def locked_team(assignment: Assignment, user: User) -> Team:
    """The user's team, of one by default, locked until the transaction ends."""
    # The person first: a team that does not exist yet cannot be locked.
    list(assignment.course.memberships.select_for_update().filter(user=user))
    teams = assignment.teams.select_for_update(of=["self"])
    if team := teams.filter(members__user=user).first():
        return team
    team = assignment.teams.create()
    team.members.create(user=user, assignment=assignment)
    return team
