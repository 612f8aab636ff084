"""Tables generated from vk.xml, and lookups in them."""
