"""Reply graphs in networkx. `analytics` reads them, and `overlay` compares two of one stream."""

from threadwise.graph.replies import reply_graph

__all__ = ["reply_graph"]
