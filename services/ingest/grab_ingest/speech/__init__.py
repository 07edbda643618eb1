"""Finds what is said in a video: Silero picks out the voices, and Whisper writes them down."""

import os

# Silero runs on ONNX Runtime, which reports to its makers unless it is told this before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
