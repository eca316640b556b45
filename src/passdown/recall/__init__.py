"""Finding memories: the index that follows the ledger, and the ranking over it."""
