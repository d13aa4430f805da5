"""What an instructor adds to an assignment besides tasks: files, tests and agents."""
