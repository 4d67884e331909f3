"""What the library of operations is called."""

LIBRARY = "_ops" + ".so"
