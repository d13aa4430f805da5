"""Publishing a course folder that is kept in git."""
