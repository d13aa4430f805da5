"""Watching the queue, and stepping in."""
