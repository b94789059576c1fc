"""The whole corpus: who talks to whom, how conversations go, and which code answers which."""
