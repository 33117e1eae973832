"""How far the models agree with a study's coders, and means corrected for their error."""
