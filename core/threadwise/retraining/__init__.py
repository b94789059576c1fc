"""Training on a project's gold, and letting a better model take over."""
