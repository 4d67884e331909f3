#include <small.h>
#include <stdio.h>

int main(void) { printf("%d\n", add(1, 2)); }
