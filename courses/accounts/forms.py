from django import forms
from django.contrib.auth import password_validation


class PersonForm(forms.Form):
    email = forms.EmailField(max_length=254)
    name = forms.CharField(max_length=200)


class AppointForm(PersonForm):
    confirmed = forms.BooleanField(
        label="They have an account here already, and I have checked that it is theirs",
        required=False,
    )


class EmailForm(forms.Form):
    email = forms.EmailField(max_length=254)


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text="At least 8 characters, and not a common one.",
    )
    again = forms.CharField(
        label="Password again",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean(self) -> None:
        again = self.cleaned_data.pop("again", None)
        if again and again != self.cleaned_data.get("password", again):
            self.add_error("again", "The two passwords differ.")


class JoinForm(PasswordForm):
    name = forms.CharField(max_length=200)
    field_order = ["name"]


class CodeForm(forms.Form):
    code = forms.CharField(label="Join code", max_length=40, help_text="From your instructor.")


class NewcomerForm(CodeForm, JoinForm, PersonForm):
    field_order = ["code", "email", "name"]


class FirstAdministratorForm(JoinForm, PersonForm):
    field_order = ["email", "name"]
