"""The parts of the Solutions page."""
