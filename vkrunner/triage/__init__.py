"""`diagnose` says whose fault it is, `reduce` shrinks it, `fuzz` finds more."""
