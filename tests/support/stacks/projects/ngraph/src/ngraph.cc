// This compiled in 2019. It lacks <limits> and <string>.
int Largest() { return std::numeric_limits<int>::max(); }

// The symbol's name depends on the C++ ABI, so the bridge links only if both have the same.
std::string Backend() { return "CPU"; }
