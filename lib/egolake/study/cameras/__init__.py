"""Lists the files of a card, and reads each one's camera, time and orientation."""
