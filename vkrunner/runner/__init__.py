"""Finds cases, runs them in worker processes and judges the results. Only a worker loads a driver."""
