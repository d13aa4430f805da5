"""Grading again: into new gradings, which replace the old only once they have been looked at."""
