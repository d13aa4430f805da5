"""Task sets, their versions, and the task revisions that those list."""
