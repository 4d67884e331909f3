"""Reading other tools' files and answers as data. Nothing from a tree is ever run."""
