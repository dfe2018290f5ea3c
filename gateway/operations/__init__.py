"""Keeping a gateway running: backups, retention, logs, metrics and `mindgate doctor`."""
