"""Expectations held against a resource's bytes on the host."""
