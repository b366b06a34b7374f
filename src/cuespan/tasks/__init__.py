"""What is particular to each task: its reader, splits, measures and systems."""
