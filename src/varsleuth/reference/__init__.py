"""Reference data: packs, and typed views of the sources in them."""
