#include "src/ngraph/pass/pass_config.hpp"

// The symbol's name depends on the C++ ABI, so the bridge links only if both have the same.
std::string Backend() { return "CPU"; }
