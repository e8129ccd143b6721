"""The store of enrolled people, and its promises."""
