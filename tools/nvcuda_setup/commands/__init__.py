"""A command is a module with a docstring, add_arguments(parser) and run(args)."""
