"""What a character keeps of a conversation that has ended."""
