"""The subcommands of `sgdrepro`. Each has `add_arguments(parser)` and `run(options)`."""
