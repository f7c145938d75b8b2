"""What the shop sells: storing products, and finding them by name or by description."""
