"""The public functions that span several tasks. ``cuespan`` exports them."""
