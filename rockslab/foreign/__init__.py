"""Other tools' commands, options and results, brought into rockslab's own terms."""
