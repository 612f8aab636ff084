"""What AmberScript and the VkScript dialects share."""
