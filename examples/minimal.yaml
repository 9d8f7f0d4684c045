# The least that a spec can say.
services:
  # Every field has a default.
  hello: {}
