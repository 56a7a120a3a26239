"""Subcommands. Each has ``add_arguments(parser)``, and a ``run(arguments)`` that imports late."""
