"""Changes to a platform's spec, made for the user."""
