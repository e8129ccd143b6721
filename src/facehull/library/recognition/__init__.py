"""Naming and comparing faces that are not stored."""
