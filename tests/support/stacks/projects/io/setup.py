import shutil
import sys
from pathlib import Path

from wheel_of import setup


def take(option):
    if option not in sys.argv:
        return None
    at = sys.argv.index(option)
    del sys.argv[at]
    return sys.argv.pop(at)


project = take("--project")
if data := take("--data"):
    for library in Path(data, project).glob("*.so"):
        shutil.copyfile(library, Path(project, library.name))
setup(project)
