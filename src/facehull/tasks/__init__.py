"""Whole jobs: detect, verify, group, train, annotate, and the pictures and records that show their results."""
