"""Reply graphs and problem and resolution labels for online discussions."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Each name is imported on first use, so that commands start without pandas or scikit-learn.
_EXPORTS = {
    "errors": "ThreadwiseError",
    "domain.stream": "Stream Message Span",
    "domain.labels": "THREE RICH",
    "models.prediction": "Models",
    "notebook": "read write add_streams predict evaluate cards search message_frame sentence_frame",
    "analysis.catalogue": "analyse",
    "graph": "reply_graph",
    "graph.analytics": (
        "conversation_shapes unanswered_questions discussion_starters who_replies_to_whom"
    ),
    "agreement.frames": "measure_agreement",
    "examples": "example_streams demo_streams",
    "store.project": "open_project",
    "store.exports": "gold_streams annotator_streams",
    "retraining.retrain": "retrain",
    "store.versions": "active_models",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'threadwise' has no attribute {name!r}")
    return getattr(import_module(f"threadwise.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
