"""Tools for whoever writes characters: finding dead ends, and playing scripted exchanges."""
