"""What every algorithm stands on: the base class, the budget, the ledger and shared operators."""
