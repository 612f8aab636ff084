"""What the writers of AmberScript and VkScript share. They write what a case compiles to."""
