"""The reader that offers the commands as tools to a language model."""
