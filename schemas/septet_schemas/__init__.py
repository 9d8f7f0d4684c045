"""Septet's contracts: what travels between the agents, and what is stored."""
