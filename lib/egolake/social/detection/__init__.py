"""Is a tracked person interacting with the wearer?"""
