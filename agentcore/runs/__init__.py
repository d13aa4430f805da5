"""One agent at one task: running it, and what that comes to."""
