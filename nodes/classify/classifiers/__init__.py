"""Ways to read a message, behind one interface."""
