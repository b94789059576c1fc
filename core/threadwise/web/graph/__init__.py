"""The reply graph in the browser: what pyvis builds for it, its routes and the Graph page's parts."""
