"""The server that visitors' phones talk to. Its page is in `resources/web`."""
