"""Helps to write a case: `new` starts one, `run --print` shows its results, and `run --bless` keeps them."""
