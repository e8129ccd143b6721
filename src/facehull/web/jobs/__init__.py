"""Work that goes on after a request has been answered."""
