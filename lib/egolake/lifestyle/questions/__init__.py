"""The place, indoors or outdoors, and whatever else a study asks of its photos."""
