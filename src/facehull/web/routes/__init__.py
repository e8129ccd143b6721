"""The REST API. Each route is a call of the `Gallery`."""
