"""What facehull works out from the labels: exemplars, groups and names, and which of them are due."""
