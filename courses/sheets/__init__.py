"""Class lists and gradebooks as files. `thrice roster` uses this, so it imports no Django."""
