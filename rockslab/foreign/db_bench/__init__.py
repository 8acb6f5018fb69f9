"""db_bench's command lines, as specs."""
