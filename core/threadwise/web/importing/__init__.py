"""The import form of the Streams page."""
