"""Gradings, their runs, and the summaries drawn from those."""
