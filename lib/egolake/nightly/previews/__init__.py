"""Previews of what a run or a promotion would do. Nothing here writes to the lake."""
