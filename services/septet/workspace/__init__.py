"""A platform's folder on the user's disk."""
