// plugin.cc - a library whose time goes to a function with a mangled name.
#include "support/target.h"

namespace engine
{
struct Piston {
    static void stroke(double ms);
};
BURNER(Piston::stroke)
} // namespace engine

extern "C" void plugin_work(double ms)
{
    engine::Piston::stroke(ms);
}
