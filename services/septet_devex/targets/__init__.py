"""For each target that is deployed to: `MODULES`, its part of `./idp`, and `idp_data(platform, environment)`.

That data has at least `secrets`, the names that the user must set there.
"""
