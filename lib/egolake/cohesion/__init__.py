"""How cohesive a group is."""
