// All the time is in leaf(), which is inlined through middle() into outer().
#include <ctime>

namespace deep
{

volatile unsigned sink;

struct Worker {
    __attribute__((always_inline)) static void leaf()
    {
        for (unsigned i = 0; i < 1000000; i++)
            sink = sink + i;
    }
};

template <typename Kind> __attribute__((always_inline)) inline void middle()
{
    Kind::leaf();
}

__attribute__((noinline)) void outer()
{
    middle<Worker>();
}

} // namespace deep

int main()
{
    while (std::clock() < CLOCKS_PER_SEC / 5)
        deep::outer();
}
