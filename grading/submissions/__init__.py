"""Uploads, their receipts, and what a student is shown of them."""
