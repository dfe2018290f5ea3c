"""The mathematics of a fitted classifier: features, a kernel, and the head on top."""
