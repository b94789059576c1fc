"""The learned methods, `learned` and `text-only`: small networks that rank candidate parents.

In reading order: `words` and `posts` turn messages into arrays, `timeline` looks things up in
them, `features` and `reply_graph` work out clues, `network` scores them, `decoding` runs the passes
and decides, `model` holds what was learnt, and `training` learns it.
"""
