"""A project on disk: its streams, the decision log, gold, people and the study."""
