"""Rules for signing in and for the links that we email."""

import tomllib
from pathlib import Path

CONFIG = Path(__file__).with_name("config")
PASSWORDS = tomllib.loads((CONFIG / "passwords.toml").read_text())
TOKENS = tomllib.loads((CONFIG / "tokens.toml").read_text())

# The kind of token in each email's link.
EMAIL_TOKENS = {
    "welcome": "activation",
    "forgot_password": "recovery",
    "sign_in_without_password": "login",
}


def link_works(email, age_seconds):
    return age_seconds <= TOKENS[EMAIL_TOKENS[email]]["ttl"]


def locked_out(failed_attempts, minutes_since_last):
    rules = PASSWORDS["password"]
    return failed_attempts >= rules["max_attempts"] and minutes_since_last < rules["reset_minutes"]
