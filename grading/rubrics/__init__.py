"""From results to points."""
