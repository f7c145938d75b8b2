"""What a planner can do. A tool takes its customer from the turn, and none of them changes an order."""
