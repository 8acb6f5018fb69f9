"""The `rockslab` command."""
