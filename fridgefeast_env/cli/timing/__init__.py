"""All of `fridgefeast speed`."""
