"""The rules that give each call of a built-in function its type and its place in the tree."""
