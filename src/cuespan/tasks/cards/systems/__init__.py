"""Participants' papers, and the tasks and teams that they belong to."""
