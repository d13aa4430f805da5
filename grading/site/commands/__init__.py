"""The server's commands. Each module has `configure(parser)` and `execute(options)`."""
