"""What facehull writes for people and programs: labelled copies, sheets, sidecars, plots and JSON."""
