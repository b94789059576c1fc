"""Mail: one letter, and the threads that letters form."""
