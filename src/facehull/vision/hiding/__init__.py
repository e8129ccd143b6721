"""Finding all that may be a face in order to hide it, and where to cover it."""
