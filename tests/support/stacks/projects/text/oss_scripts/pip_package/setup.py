from wheel_of import setup

# From 2.8 on, the real one asks for tensorflow-macos on Apple Silicon.
setup("tensorflow_text", ["tensorflow" if "@VERSION@".startswith("2.7.") else "tensorflow-macos"])
