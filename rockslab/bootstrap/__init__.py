"""Makes conda-forge environments: the project's own, and side ones for peers and engines."""
