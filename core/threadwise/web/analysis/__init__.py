"""The parts of the Analysis page."""
