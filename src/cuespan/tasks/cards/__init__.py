"""Cards: the facts of a shared task, each with its evidence."""
