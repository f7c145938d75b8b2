"""Scripted dialogues, and the runner that the tests and `replay_dialogues` share."""
