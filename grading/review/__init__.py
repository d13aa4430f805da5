"""What staff have to look at, and what they decide and write about it.

Runs are filed into cases as their grading moves on (`filing`). The queue is those cases that belong
to submissions that count (`queue`), and is dealt among staff (`dealing`).
"""
