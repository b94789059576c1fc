"""The web app: server, routes, page parts, and the browser code in `static/`."""
