"""CompreFace's REST API, as it is published, answered from a gallery."""
