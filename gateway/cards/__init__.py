"""Makes a character file and its lore of a character card, as role-play programs share them."""
