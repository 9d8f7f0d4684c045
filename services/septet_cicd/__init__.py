"""Describes the pipelines once, and writes them for the chosen CI system."""
