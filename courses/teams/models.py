from django.db import models

from courses.codes import new_code


class Team(models.Model):
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="teams")
    code = models.CharField(max_length=10, default=new_code)  # for teammates to join with


class TeamMember(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="members")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    # The team's own, repeated so that the database can hold a person to one team.
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "user"], name="one_team")]
