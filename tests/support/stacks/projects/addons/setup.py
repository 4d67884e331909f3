from wheel_of import setup

setup("tensorflow_addons")
