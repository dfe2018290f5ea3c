"""Stress tests of a real gateway: many players, kill -9, and two replicas."""
