"""The reply graph in the browser: its data, its routes and the parts of the Graph page."""
