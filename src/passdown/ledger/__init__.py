"""The record: each tenant's gapless, hash-chained events, and the state rows that follow from them."""
