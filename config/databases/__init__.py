"""What Django's database back ends lack under load and in an outage."""
