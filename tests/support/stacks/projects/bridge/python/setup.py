from setuptools import setup

setup(
    name="ngraph_tensorflow_bridge",
    version="0.0.0",
    packages=["ngraph_bridge"],
    package_data={"ngraph_bridge": ["*.so"]},
)
