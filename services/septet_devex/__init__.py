"""Writes what developers touch: the starter source, `./idp` and the README."""
