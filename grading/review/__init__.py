"""Reading a run, and what staff decide about it."""
