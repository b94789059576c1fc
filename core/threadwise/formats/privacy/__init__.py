"""What must not get out: private messages, and people's names."""
