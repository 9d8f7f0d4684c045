"""Adopts, builds and starts public repositories on the test engine. docs/starts.md has the method."""
