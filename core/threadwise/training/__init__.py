"""Retraining on gold, scoring on held-out gold, and model versions."""
