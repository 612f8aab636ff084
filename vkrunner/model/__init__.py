"""What every script format is loaded into, and what running it gives."""
