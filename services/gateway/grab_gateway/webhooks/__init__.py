"""Tells other systems when a video is ready or has failed."""
