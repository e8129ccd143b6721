"""Asking the library: searches, listings, suggestions, questions and checks."""
