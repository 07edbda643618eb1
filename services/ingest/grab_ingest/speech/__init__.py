"""Finds what is said in a video: Silero picks out the voices, and Whisper writes them down."""
