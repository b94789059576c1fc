"""Scores and agreement, as plain functions. An undefined score is None, never 0 or 1."""
