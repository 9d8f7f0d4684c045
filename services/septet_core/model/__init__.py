"""A language model's part in decide. Only `client` imports its libraries, and only once a model is chosen."""
