# What prepare() did besides patching.

sed -i 's/ >= [0-9.]*//' tensorflow/tools/pip_package/setup.py
