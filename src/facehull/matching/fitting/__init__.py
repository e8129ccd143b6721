"""Fitting all that depends on a descriptor or a network, on a cohort of faces."""
