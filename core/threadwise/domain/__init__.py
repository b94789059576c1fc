"""Immutable values: streams, answers, schemes, gold and suggestions."""
