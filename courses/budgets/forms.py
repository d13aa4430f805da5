from typing import Any

from django import forms


def tokens_field(label: str, min_value: int = 0, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, required=False, min_value=min_value, max_value=10**13, **options
    )


def dollars_field(label: str, decimal_places: int = 2, **options: Any) -> forms.DecimalField:
    options = {"min_value": 0, "max_digits": 10, **options}
    return forms.DecimalField(label=label, required=False, decimal_places=decimal_places, **options)


class BudgetForm(forms.Form):
    tokens = tokens_field("Tokens")
    dollars = dollars_field("Dollars", help_text="Fill in either or both.")
