from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.teams.models import Team


def team_of(assignment: Assignment, user: User) -> Team:
    """The user's team, of one by default. Call it in a transaction."""
    if team := assignment.teams.filter(members__user=user).first():
        return team
    team = assignment.teams.create()
    team.members.create(user=user, assignment=assignment)
    return team
