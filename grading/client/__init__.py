"""The commands that talk to a site. They load no Django, and run on any system."""
