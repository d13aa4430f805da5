"""Billing runs to students and courses, and holding them to their budgets."""
