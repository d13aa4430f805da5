"""What a course may spend on live models, and has spent."""
