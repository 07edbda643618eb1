"""Reads the text that is on screen, each line with the time for which it is shown."""
