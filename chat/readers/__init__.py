"""Three ways from a message to commands: a pressed button, the built-in reader, and a language model."""
