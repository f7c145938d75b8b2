"""The reader that needs no language model: a classifier over clauses, and the words of the customer's own orders."""
