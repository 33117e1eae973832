"""Where the wearer is and what is around them, apart from faces."""
