"""What facehull writes for people and programs: annotated copies, sheets, sidecars, plots and JSON."""
