"""Which tasks deserve a second look, from how the class did on them."""
