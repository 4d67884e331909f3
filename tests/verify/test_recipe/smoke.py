import small

print(small.add(1, 2))
