"""The Track workspace: footage, and what is found in each of its frames."""
