"""Work and results: submissions, the queue, scores and the gradebook."""
