"""From a Plan to a packaging system's files. Each target is a folder of its own."""
