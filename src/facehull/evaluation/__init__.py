"""Protocols, baselines, metrics and plots."""
