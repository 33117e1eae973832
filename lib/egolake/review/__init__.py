"""The web pages on which coders label photos, and participants look through their own."""
