"""Forming teams, for an assignment that has them."""
