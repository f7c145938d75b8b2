"""The intent classifier, its example phrases and cue words, and what staff have taught it."""
