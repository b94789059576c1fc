"""Reply graphs and problem and resolution labels for online discussions."""

__version__ = "0.1.0"
