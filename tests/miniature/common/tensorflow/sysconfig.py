"""What an add-on needs to compile against this installation."""

from tensorflow._native import FOLDER, library

CXX11_ABI_FLAG = library.TF_MiniatureCxx11Abi()


def get_include():
    return str(FOLDER / "include")


def get_lib():
    return str(FOLDER)


def get_compile_flags():
    return [f"-I{get_include()}", f"-D_GLIBCXX_USE_CXX11_ABI={CXX11_ABI_FLAG}"]


def get_link_flags():
    return [f"-L{get_lib()}", "-l:libtensorflow_framework.so.@MAJOR@"]
