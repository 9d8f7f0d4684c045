"""Measurements. None of this is part of the distribution."""
