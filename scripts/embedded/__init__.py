"""One module for each embedded source, with a `build(pack, cache)` that writes it."""
