"""People and policy. It stores facts and never queues work."""
