"""From tables and arrays to checked numbers."""
