"""What each instruction does. `table` joins the tables of the other modules."""
