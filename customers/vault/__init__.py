"""Personal values, encrypted with keys that are kept outside the database."""
