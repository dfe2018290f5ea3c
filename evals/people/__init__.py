"""`mindgate eval people`: how well a character understands what people really write."""
