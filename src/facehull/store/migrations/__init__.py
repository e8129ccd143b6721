"""All that is known of older formats."""

from facehull.store.migrations import format_1, format_2

MIGRATIONS = {1: format_1.migrate, 2: format_2.migrate}
"""Each leads to the present format, within the caller's one transaction."""
