"""Things to say in; text, buttons and cards out. The sentences are in <language>.toml and in each task's file."""
