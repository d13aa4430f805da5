"""Run logs, and the report that sums one up."""
