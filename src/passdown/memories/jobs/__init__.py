"""Records read as jobs: their tools, faults and state, by the words of a pack's [brief] table."""
