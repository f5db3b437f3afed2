"""Many cases at once: reading a manifest, running its cases, and summing them up."""
