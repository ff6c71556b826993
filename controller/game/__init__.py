"""The rules of the game. Pure."""
