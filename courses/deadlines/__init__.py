"""When each student may upload, and what being late costs."""
