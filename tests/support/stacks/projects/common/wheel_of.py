import shutil

import setuptools


class Binary(setuptools.Distribution):
    def has_ext_modules(self):
        return True


def setup(name, requires=()):
    shutil.copy("loader.py", name)
    setuptools.setup(
        name=name,
        version="@VERSION@",
        packages=[name],
        package_data={name: ["*.so", "python/*", "core/python/ops/*.py"]},
        install_requires=list(requires),
        distclass=Binary,
    )
