"""What several formats share.

`coverage`, `literals` and `names` serve the writers. The rest mostly serves the readers of the two scripts.
"""
