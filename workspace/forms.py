from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm

from workspace.accounts import find_user
from workspace.models import ApiToken, Project, Role


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That email address and password do not match an account."
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "Email address"

    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        user = find_user(typed)
        return user.username if user else typed.lower()


class NewAccountForm(forms.Form):
    email = forms.EmailField(
        label="Email address",
        max_length=150,
        widget=forms.EmailInput({"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 10 characters.",
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_email(self) -> str:
        if find_user(self.cleaned_data["email"]):
            raise forms.ValidationError("There is an account with this address. Sign in to use it.")
        return self.cleaned_data["email"]


class ProjectForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ("name",)
        labels = {"name": "Project name"}


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.EDITOR
    )


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ("name",)
        labels = {"name": "What is it for?"}
