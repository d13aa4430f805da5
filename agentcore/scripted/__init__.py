"""The scripted model. It needs no key, and measures an agent's loop and tools, not its prompt."""

NAME = "scripted"
