"""Decoding photos and video, and finding them in folders."""
