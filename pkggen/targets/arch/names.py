"""Arch's packages for what a build asks for by another name.

Each text has the package, and then others that surely bring it. In those, * matches any text.
"""

# By PyPI's name: the packages that only builds need, so that no ordinary dependency brings them.
BUILD_BACKENDS = {
    "cython": "cython cython0",
    "flit-core": "python-flit-core python-flit python-flit-*",
    "flit-scm": "python-flit-scm",
    "hatch-fancy-pypi-readme": "python-hatch-fancy-pypi-readme",
    "hatch-vcs": "python-hatch-vcs",
    "hatchling": "python-hatchling python-hatch python-hatch-*",
    "maturin": "python-maturin maturin",
    "meson-python": "meson-python",
    "pdm-backend": "python-pdm-backend python-pdm",
    "poetry-core": "python-poetry-core python-poetry python-poetry-*",
    "scikit-build": "python-scikit-build",
    "scikit-build-core": "python-scikit-build-core",
    "setuptools-rust": "python-setuptools-rust",
    "setuptools-scm": "python-setuptools-scm python-hatch-vcs python-flit-scm",
    "uv-build": "python-uv-build",
    "versioneer": "python-versioneer",
}
# These bring none of those, and no setuptools or library either.
BRING_NOTHING = (
    *("python", "python-build", "python-installer", "python-wheel", "git", "cmake", "ninja"),
    *("meson", "pkgconf", "glibc", "gcc-libs", "libgcc", "libstdc++"),
)

_AS_USUAL = (
    *("astor", "astunparse", "attrs", "certifi", "cffi", "click", "cryptography", "filelock"),
    *("flatbuffers", "fsspec", "gast", "grpcio", "h5py", "keras", "lxml", "markdown"),
    *("matplotlib", "ml-dtypes", "networkx", "numpy", "packaging", "pandas", "pillow", "protobuf"),
    *("psutil", "pygments", "pyparsing", "requests", "rich", "scikit-learn", "scipy", "six"),
    *("sympy", "termcolor", "tqdm", "urllib3", "werkzeug", "wheel", "wrapt"),
)
# By PyPI's name. Any other is taken to be python-NAME, which is only a guess.
PYTHON = {
    **{name: f"python-{name}" for name in _AS_USUAL},
    **BUILD_BACKENDS,
    "absl-py": "python-absl absl-py",
    "cmake": "cmake",
    "google-pasta": "python-pasta",
    "jinja2": "python-jinja",
    "meson": "meson meson-python",
    "ninja": "ninja meson meson-python",
    "opt-einsum": "python-opt_einsum",
    "pybind11": "pybind11",
    "pycairo": "python-cairo",
    "pygobject": "python-gobject",
    "python-dateutil": "python-dateutil",
    "pyyaml": "python-yaml",
    "setuptools": "python-setuptools",
    "tensorboard": "tensorboard",
    "torch": "python-pytorch python-pytorch-*",
    "typing-extensions": "python-typing_extensions",
}

# base-devel brings these, through pacman, gcc and the like.
_OF_THE_BASE = (
    *("threads", "openmp", "pkgconfig", "zlib", "openssl", "libssl", "libcrypto", "curl"),
    *("libcurl", "bzip2", "liblzma", "libzstd", "libarchive", "glib-2.0", "gobject-2.0"),
    *("gio-2.0", "libxml2", "libxml-2.0", "curses", "ncurses", "ncursesw", "sqlite3", "gettext"),
    *("intl", "iconv", "bison", "flex", "perl", "icu", "icu-uc", "m", "dl", "libsystemd"),
)
_OF_QT_BASE = ("", "core", "gui", "widgets", "network", "sql", "test", "xml", "dbus", "concurrent")
_OF_QT = {"svg": "svg", "qml": "declarative", "quick": "declarative", "linguisttools": "tools"}
# By the name that CMake, Meson or pkg-config has for it, in lower case.
LIBRARIES = {
    **dict.fromkeys(_OF_THE_BASE, "base-devel"),
    **dict.fromkeys(("python", "python3", "pythoninterp", "pythonlibs"), "python python-*"),
    **dict.fromkeys(("png", "libpng"), "libpng"),
    **dict.fromkeys(("jpeg", "libjpeg"), "libjpeg-turbo libjpeg*"),
    **dict.fromkeys(("freetype", "freetype2"), "freetype2"),
    **{name: name for name in ("yaml-cpp", "jsoncpp", "fmt", "spdlog", "protobuf", "boost")},
    **{name: name for name in ("doxygen", "git", "swig", "pybind11", "cairo", "hdf5", "grpc")},
    "absl": "abseil-cpp grpc protobuf",
    "alsa": "alsa-lib",
    "ecm": "extra-cmake-modules",
    "eigen3": "eigen eigen3",
    "gtest": "gtest",
    "gtk+-3.0": "gtk3",
    "gtk4": "gtk4",
    "libusb-1.0": "libusb",
    "nlohmann_json": "nlohmann-json",
    **{f"{qt}{part}": f"{qt}-base {qt}-*" for qt in ("qt5", "qt6") for part in _OF_QT_BASE},
    **{f"{qt}{part}": f"{qt}-{name}" for qt in ("qt5", "qt6") for part, name in _OF_QT.items()},
    "sdl2": "sdl2-compat sdl2*",
    "x11": "libx11",
}
