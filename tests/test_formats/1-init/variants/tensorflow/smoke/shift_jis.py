"""ICU's conversion data is read as it lies in memory, so this fails in the wrong byte order."""

import tensorflow as tf

WORD = "\u65e5\u672c"
text = tf.strings.unicode_transcode(WORD.encode("shift_jis"), "SHIFT-JIS", "UTF-8")
assert text.numpy().decode() == WORD
print("SHIFT-JIS is transcoded")
