"""What the words of a survey mean. The vocabulary is the data in the two TOML files."""
