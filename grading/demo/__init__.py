"""A sample course, made through the same actions as a real one."""
