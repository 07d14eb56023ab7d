"""The compiled rules, and the records that they work on."""
