"""What a task asks: each field has a module, and word lists are in ``terms``."""
