"""The three graphs over HTTP: `api.create_app`, and `listening` to put it on a port."""
