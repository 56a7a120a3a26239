"""One page a module. Importing a module registers its page and callbacks."""
