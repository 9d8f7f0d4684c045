"""Septet's command line, and the wiring that joins agents to a bus and a ledger."""
