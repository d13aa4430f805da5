"""What helps a person read many runs. None of it decides a verdict but the judge."""
