"""Risk level (CLPsych 2022 Task B): one ordered label for each user, learned from your own."""
