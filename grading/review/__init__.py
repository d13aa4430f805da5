"""One run, in full."""
