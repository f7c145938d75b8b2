"""Everything held about one person, as JSON or as a ZIP that they can read."""
