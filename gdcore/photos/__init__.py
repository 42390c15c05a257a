"""From picture files to numbers, and from those numbers to a name."""
