"""Problem and resolution cards, and the search over them."""
