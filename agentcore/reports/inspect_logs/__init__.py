"""Inspect AI's logs, as of inspect_ai 0.3.299. Its sample is our task, and its epoch our trial."""

OURS = "thrice"  # names our scorer, and our own run log line in a sample's metadata
