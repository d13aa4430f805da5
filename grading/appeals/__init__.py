"""Regrade requests: a student disputes one rubric item, and staff answer."""
