"""Is the wearer in someone's company, whether or not a face is in view?"""
