"""Proving an assignment's tasks sound, and then opening it."""
