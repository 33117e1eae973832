"""The objects in a photo, for the activity model."""
