"""Replacing people with pseudonyms."""
