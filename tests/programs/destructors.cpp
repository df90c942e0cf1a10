/* Stands in for libc10.so: one static object is made while it is loaded, and one at its first use. */
#include <iostream>

namespace {
struct farewell {
    const char *word;
    ~farewell()
    {
        std::cout << word << '\n';
    }
};

const farewell at_load{"made at load"};
}

extern "C" void use()
{
    static const farewell later{"made later"};
    std::ios::sync_with_stdio(false);
    std::cout << "buffered\n";
}
