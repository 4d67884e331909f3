// This compiled in 2019. It lacks <string>.
#include <map>

std::string Backend();
