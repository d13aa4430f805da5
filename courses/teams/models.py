from django.db import models


class Team(models.Model):
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="teams")


class TeamMember(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="members")
    user = models.ForeignKey("courses.User", models.PROTECT, related_name="+")
    # The team's own, repeated so that the database can hold a person to one team.
    assignment = models.ForeignKey("courses.Assignment", models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "user"], name="one_team")]
