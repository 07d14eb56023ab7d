"""Each subcommand's flags, in a module named after its handler's. None imports anything heavy."""
