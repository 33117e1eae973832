"""What builds the starter models and the generated docs. Not in the wheel."""
