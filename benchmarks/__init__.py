"""Speed and memory beside the peers. Each module with a ``measure()`` is one benchmark."""
