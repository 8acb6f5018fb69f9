"""`make bench`: rockslab's own speed, beside its peers. docs/performance.md has the results."""
