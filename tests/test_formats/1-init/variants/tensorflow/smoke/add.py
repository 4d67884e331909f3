import tensorflow as tf

assert tf.constant("Hello").numpy() == b"Hello"
print("1 + 2 =", tf.add(1, 2).numpy(), "in TensorFlow", tf.__version__)
