"""Translates Spark SQL into DuckDB's SQL.

The two dialects look alike and differ in many details: where NULL sorts, how `USING` orders
columns, what a cast rounds to, which type a sum has. So the translator resolves every name and
type by Spark's rules, and accepts only the constructs that are listed in this package. Anything
else raises `NeedsSpark`. tests/results/test_engines.py compares each construct on both engines.
"""
