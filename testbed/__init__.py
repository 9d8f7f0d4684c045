"""A private Docker engine, and stand-ins for the images that it cannot pull. docs/testing.md explains both."""
