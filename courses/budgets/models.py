from django.db import models

from courses.budgets.amounts import Amount, Cap


class Budget(models.Model):
    course = models.OneToOneField("courses.Course", models.PROTECT, related_name="budget")
    tokens = models.PositiveBigIntegerField(null=True)
    dollars = models.DecimalField(max_digits=12, decimal_places=2, null=True)
    # Running totals, since every claim of a live run asks for them.
    spent_tokens = models.PositiveBigIntegerField(default=0)
    spent_microdollars = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.cap) or "none"

    @property
    def cap(self) -> Cap:
        return Cap(self.tokens, self.dollars)

    @property
    def spent(self) -> Amount:
        return Amount(self.spent_tokens, self.spent_microdollars)
