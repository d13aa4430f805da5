"""Programs that run inside a check's jail. They can import nothing of Thrice."""
