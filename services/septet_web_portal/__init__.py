"""Presents all six earlier sections, as a portal and as a Backstage catalog."""
