"""The two ways to run a query: DuckDB in this process, and Spark."""
