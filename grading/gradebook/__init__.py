"""The class's results, for staff."""
