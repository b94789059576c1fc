"""Scores against known answers, splits, and the papers' experiments."""
