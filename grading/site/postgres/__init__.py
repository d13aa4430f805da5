"""Django's PostgreSQL backend, made to behave as SQLite does where Thrice relies on that."""
