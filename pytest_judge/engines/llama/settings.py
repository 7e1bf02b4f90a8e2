"""The batch settings. They move near-ties, so reports record them."""

BATCH = 256
PARALLEL = 32
CACHE_BYTES = 900_000_000
