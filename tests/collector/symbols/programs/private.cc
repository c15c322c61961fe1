// Inlined code to which g++ gives no mangled name.
#define INLINED __attribute__((always_inline))

namespace app
{

volatile int sink;

namespace
{
struct Mixer {
    INLINED static void stir()
    {
        sink = 1;
    }
};
} // namespace

template <typename Work> INLINED inline void apply(Work work)
{
    work();
    sink = 2;
}

extern "C" INLINED inline void plain()
{
    sink = 3;
}

void run()
{
    auto first = []() INLINED { sink = 4; };
    auto second = []() INLINED {
        auto nested = []() INLINED { sink = 5; };
        nested();
    };
    apply(first);
    second();
    Mixer::stir();
    plain();
}

} // namespace app
