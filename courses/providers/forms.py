from django import forms
from django.core.validators import RegexValidator

from agentcore.gateway.address import address_problem
from agentcore.gateway.dialects import DIALECTS
from courses.budgets.forms import dollars_field


class UrlField(forms.CharField):
    def clean(self, value: str) -> str:
        url: str = super().clean(value)
        if problem := address_problem(url):
            raise forms.ValidationError(problem)
        return url.rstrip("/")


class AddressForm(forms.Form):
    url = UrlField(label="Address", max_length=400, help_text="Such as http://127.0.0.1:8000.")


class ProviderForm(forms.Form):
    base_url = UrlField(
        label="Base URL",
        max_length=400,
        help_text="Such as https://api.openai.com/v1 or https://api.anthropic.com. "
        "It will see your hidden tasks.",
    )
    dialect = forms.ChoiceField(
        label="It speaks",
        choices=[(name, dialect.title) for name, dialect in DIALECTS.items()],
        help_text="Agents may speak any of these. The gateway translates.",
    )
    model = forms.CharField(max_length=200, help_text="Its name at that endpoint.")
    key = forms.CharField(
        label="API key",
        required=False,
        max_length=4000,
        validators=[
            RegexValidator(r"\A[!-~]+\Z", "A key has no spaces or accents. Copy it again.")
        ],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Encrypted, and never shown again. Agents never see it.",
    )
    input_price = dollars_field("Dollars for a million input tokens", decimal_places=4)
    output_price = dollars_field(
        "Dollars for a million output tokens",
        decimal_places=4,
        help_text="Prices are needed for budgets and estimates in money.",
    )
    concurrency = forms.IntegerField(
        label="Calls at a time",
        min_value=1,
        max_value=10_000,
        initial=8,
        help_text="Over all workers.",
    )

    def clean(self) -> None:
        prices = [self.cleaned_data.get(name) for name in ("input_price", "output_price")]
        if prices.count(None) == 1 and not self.errors:
            self.add_error("output_price", "Give both prices, or neither.")
