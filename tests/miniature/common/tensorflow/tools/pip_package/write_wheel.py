"""Stage the package's files, and zip them as a wheel. Run it at the top of the tree.

write_wheel.py stage FOLDER LIBRARY...
write_wheel.py pack FOLDER DESTINATION NAME VERSION
"""

import base64
import hashlib
import re
import runpy
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path


def stage(folder, *libraries):
    package = Path(folder, "tensorflow")
    (setup,) = Path("tensorflow/tools/pip_package").glob("setup.py*")
    files = {Path(folder, "LICENSE"): "LICENSE", Path(folder, "setup.py"): setup}
    files.update({package / path.name: path for path in Path("tensorflow").glob("*.py")})
    files.update({package / "include" / path: path for path in Path("tensorflow").rglob("*.h")})
    for path in map(Path, libraries):
        files[package / ("python" if path.name.startswith("_") else "") / path.name] = path
    for copy, original in files.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)


def metadata(folder, name, version, tag):
    setup = runpy.run_path(str(folder / "setup.py"))
    return {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {name}",
            f"Version: {version}",
            "Summary: A miniature TensorFlow",
            "License: Apache 2.0",
            "License-File: LICENSE",
            *(f"Requires-Dist: {entry}" for entry in setup["REQUIRED_PACKAGES"]),
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: miniature",
            "Root-Is-Purelib: false",
            f"Tag: {tag}",
        ],
        "LICENSE": (folder / "LICENSE").read_text().splitlines(),
        "entry_points.txt": ["[console_scripts]", *setup["CONSOLE_SCRIPTS"]],
        "top_level.txt": ["tensorflow"],
    }


def record_line(name, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def pack(folder, destination, name, version):
    folder, version = Path(folder), version.replace("-", "")
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    # get_platform() follows _PYTHON_HOST_PLATFORM.
    tag = f"{python}-{python}-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"
    stem = f"{name.replace('-', '_')}-{version}"

    paths = sorted(path for path in (folder / "tensorflow").rglob("*") if path.is_file())
    files = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    for file, lines in metadata(folder, name, version, tag).items():
        files[f"{stem}.dist-info/{file}"] = ("\n".join(lines) + "\n").encode()
    record = f"{stem}.dist-info/RECORD"
    files[record] = ("".join(record_line(*f) for f in files.items()) + f"{record},,\n").encode()

    Path(destination).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(Path(destination, f"{stem}-{tag}.whl"), "w") as wheel:
        for file, data in files.items():
            entry = zipfile.ZipInfo(file)
            entry.external_attr = (0o100755 if ".so" in file else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    {"stage": stage, "pack": pack}[sys.argv[1]](*sys.argv[2:])
