"""The pages that lead to everything else, and a course's own settings."""
