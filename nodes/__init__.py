"""One module or folder for each box of the graph, named after it."""
