"""The scripts that make the files in `src/facehull/fitted`."""
