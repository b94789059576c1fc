"""Long work in a background process."""
