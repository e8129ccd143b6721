"""The gallery file: all SQL, the migration, and the search among many people."""
