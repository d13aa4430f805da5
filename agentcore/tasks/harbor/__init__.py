"""Reads tasks in Harbor's format, as of harbor 0.26. Nothing here runs a script."""
