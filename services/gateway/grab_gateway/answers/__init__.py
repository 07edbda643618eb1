"""Questions about a moment: the evidence for an answer, and a model's proposal."""
