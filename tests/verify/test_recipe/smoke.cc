#include <cstdio>

extern "C" {
#include <small.h>
}

int main() { std::printf("%d\n", add(1, 2)); }
