"""Testing a live model from a worker: on request, and to notice when an outage ends."""
