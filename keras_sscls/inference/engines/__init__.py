"""Engines: what runs the prediction graph, in this process or in a server."""
