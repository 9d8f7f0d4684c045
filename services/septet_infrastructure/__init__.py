"""Sizes the containers, and writes the Compose file and the Dockerfiles."""
