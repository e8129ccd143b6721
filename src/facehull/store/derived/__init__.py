"""What is worked out from the stored descriptors, and can be worked out again."""
