"""A task's rankings, from its tables or, failing that, from its abstract."""
