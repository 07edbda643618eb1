"""Moments as files for editors: `sequence` lays them out, and each format has a writer."""
