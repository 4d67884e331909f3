import tensorflow as tf

if tf.test.is_built_with_rocm():
    print("built with ROCm")
elif tf.test.is_built_with_cuda():
    print("built with CUDA")
else:
    print("the module was built for the CPU alone")
