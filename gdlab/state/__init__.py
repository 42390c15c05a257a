"""What one visitor has: settings, which live in the address, and uploads, which live in memory."""
