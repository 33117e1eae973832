"""Promotion, for spark-submit. It takes the arguments of `egolake promote`."""

import sys

from egolake.cli import main

if __name__ == "__main__":
    sys.exit(main(["promote", *sys.argv[1:]]))
