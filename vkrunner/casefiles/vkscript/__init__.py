"""VkScript, in Amber's dialect and in VkRunner's: `loader` reads both, and `writer` writes VkRunner's."""
