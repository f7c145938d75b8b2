DATETIME_FORMAT = "j M Y, H:i"  # shorter than Django's "Dec. 25, 2026, 6:40 a.m.", which crowds a list
DATE_FORMAT = "j M Y"
