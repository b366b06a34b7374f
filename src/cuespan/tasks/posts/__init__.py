"""What the tasks on timelines know of a post: its affect, its vector and its history."""
