"""The contract that games fill, their registry, and playing them from Python."""
