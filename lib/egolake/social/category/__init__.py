"""Is an interaction formal or informal?"""
