"""The commands of `mindgate`."""
