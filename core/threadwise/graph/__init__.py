"""Reply graphs in networkx, and what can be read from them."""

from threadwise.graph.replies import reply_graph

__all__ = ["reply_graph"]
