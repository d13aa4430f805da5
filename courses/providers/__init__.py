"""Live models, and their keys."""
