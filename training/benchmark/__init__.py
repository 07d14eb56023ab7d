"""`fridgefeast benchmark`: learning algorithms on fixed tasks."""
