"""The code that runs inside the jail. It may import only the standard library and itself."""
