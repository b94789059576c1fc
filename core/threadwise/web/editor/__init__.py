"""The editor of the Annotate and Adjudicate pages. Its browser half is in `static/editor`."""
