"""What every agent stands on: the step, the bus, the ledger, the policy, the catalog and rendering."""
