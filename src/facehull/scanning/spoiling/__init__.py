"""Pictures of faces made worse on purpose, from which a network's weak points are learned."""
