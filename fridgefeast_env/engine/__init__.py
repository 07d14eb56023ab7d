"""What every game's compiled code is made of: records, chance, layouts, loops and threads."""
