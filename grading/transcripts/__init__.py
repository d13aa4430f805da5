"""Reading what an agent did, and what its student wrote. All of it is shown as text."""
