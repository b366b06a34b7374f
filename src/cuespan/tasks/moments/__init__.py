"""Moments of change in mood."""
