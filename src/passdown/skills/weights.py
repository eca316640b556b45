"""The tuned numbers of choosing a skill. `benchmarks/routing.py` measures them; no data set has numbers of its own."""

VERSION = 3
"""Raised whenever a stored classifier would come out differently, so that it is trained again."""

# Features. A text has two views: a flat one for the kernel machine, in which "how do I" tells as much as a noun does,
# and a topical one for the profile, which has to work from a description alone.
FLAT_BLOCKS = (1.0, 0.5, 1.0)
"""The shares of words, pairs of words, and runs of letters."""
TOPICAL_BLOCKS = (1.0, 0.8, 1.5)
FLAT_RARITY = 0.6
"""The power of the inverse frequency."""
TOPICAL_RARITY = 1.3
GRAMMAR = 0.3
"""In the topical view, a stop word, a word that frames a request, or an ID."""
CHARACTER = 0.6
"""In the topical view, one Chinese character."""

# Training
DESCRIPTION = 4.0
"""A description counts as this many examples in a profile."""
MISUSE = -0.5
NAME = 0.5
"""The vector of a skill's name, beside its description's."""
KEYWORDS = 0.3
"""The vector of its keywords, each embedded alone, beside those two. A sentence's vector loses most of a list."""
SATURATION = 0.5
"""The power of a feature's weight in a profile, so that what is said often does not drown the rest."""
RIVALS = 400
"""The other skills' examples that a machine is trained against: those most like its own."""
RIDGE = 0.1
SLACK = 0.1
"""The score that another skill's example may have."""
LINEAR = 1 / 3
"""The linear share of the word kernel. The rest is its square, which makes unfamiliar requests score near zero."""
SHARPNESS = 6
"""The power of the vector kernel."""

# Relevance
EVIDENCE = 22.0
"""The number of examples for each skill at which machines count as much as profiles."""
MEANING = 0.5
"""The share of embeddings, when there are any."""

# The gate
FLOOR = 0.02
TAUGHT_GATE = 0.3
"""What the gate rises to, from its floor, as examples show where a skill ends."""
GATE_CURVE = 1.5
MEANING_GATE = 1.07
"""Embeddings raise every skill's relevance a little, and the gate with it."""
UNANCHORED = 0.2
"""The least relevance of a skill that shares no word of substance with the request, and is not close in meaning."""
CLOSE = 0.3
BESIDE_BEST = 0.3
"""The least share of the best relevance."""

# The order of what passes: relevance times (ok + PRIOR_OK) / (ok + failed + MISUSED * misused + PRIOR_USES)
PRIOR_OK = 4.75
PRIOR_USES = 5.0
MISUSED = 2.0

# Routing
SURE = 0.33
"""The confidence from which the classifier decides alone."""
LEAD = 0.7
"""The most that the runner-up may then have, as a share of the best."""
PLAUSIBLE = 0.17
"""The confidence from which a question is worth asking."""
