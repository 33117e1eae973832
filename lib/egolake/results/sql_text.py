"""Puts names and text safely into Spark SQL."""

import re


def identifier(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def literal(text: str) -> str:
    """It also escapes what the spark-sql shell takes for a variable or the end of a statement."""
    return "'" + re.sub(r"['\\;$\x00-\x1f]", lambda odd: f"\\u{ord(odd[0]):04x}", text) + "'"
