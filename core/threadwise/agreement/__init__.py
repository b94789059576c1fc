"""How far annotators agree, where they do not, and a report of both."""
