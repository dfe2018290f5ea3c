"""Storing, correcting and forgetting facts."""
