"""Delimited text, workbooks and Parquet to a table."""
