"""The index, labels, people and queries. `Gallery` is its public face."""
