"""Reply graphs and problem and resolution labels for online discussions."""
