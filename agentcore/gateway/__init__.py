"""The model endpoint that an agent sees. It holds the key, counts steps and keeps the record."""
