"""Folders and buckets that a library stays in step with."""
