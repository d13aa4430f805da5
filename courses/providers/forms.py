from django import forms
from django.core.validators import RegexValidator

from agentcore.gateway.address import address_problem


class ProviderForm(forms.Form):
    base_url = forms.CharField(
        label="Base URL",
        max_length=500,
        help_text="An OpenAI-compatible endpoint, such as https://api.openai.com/v1. "
        "It will see your hidden tasks.",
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

    def clean_base_url(self) -> str:
        url: str = self.cleaned_data["base_url"]
        if problem := address_problem(url):
            raise forms.ValidationError(problem)
        return url.rstrip("/")
