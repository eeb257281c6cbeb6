"""Translation by segment: a person's corrections, the shipped wording, the memory, then the model."""
