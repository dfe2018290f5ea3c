"""Holds every later version to release 1, through public names only.

`format_1/` and `release_1/` were written by release 1: never regenerate them. `authored/` holds
the files that its users could write. When a test here fails, mend the product.
"""
