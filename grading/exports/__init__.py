"""Grades, runs and submissions as files. An unfinished grade is a word, never a number."""
