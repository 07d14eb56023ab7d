"""The observation: its layout, writing it, and rebuilding a game from it."""
