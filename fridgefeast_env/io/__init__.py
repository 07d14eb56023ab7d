"""Reading and checking what users write, and writing files safely."""
