// throws.cc - throws and catches in many threads at once.
#include "support/target.h"

#include <thread>
#include <vector>

KEEP static void fail(int value)
{
    throw value;
}

extern "C" KEEP void under_test()
{
    for (int i = 0; thread_ms() < 40; i++) {
        try {
            fail(i);
        } catch (int thrown) {
            REQUIRE(thrown == i);
        }
    }
}

int main()
{
    std::vector<std::thread> threads(8);

    for (auto &thread : threads)
        thread = std::thread(under_test);
    for (auto &thread : threads)
        thread.join();
}
