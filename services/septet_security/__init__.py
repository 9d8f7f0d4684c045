"""Checks the files so far, and sets the policy for all the later ones."""
