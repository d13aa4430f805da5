"""Invitations and password resets by email, on a site that has a mail server."""
