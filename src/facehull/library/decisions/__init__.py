"""What the user says: labels, undo and erasing."""
