"""Finishes a git merge, rebase or cherry-pick in which both sides changed the platform."""
