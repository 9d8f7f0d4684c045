# The least that a spec can say.
services:
  hello: {}
