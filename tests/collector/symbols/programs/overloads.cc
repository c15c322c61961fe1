// Overloads, and a method that is inlined into them.
namespace geometry
{

volatile int sink;

struct Shape {
    __attribute__((always_inline)) static void touch()
    {
        sink = 1; // in touch
    }
};

void scale(int)
{
    Shape::touch();
}

void scale(double)
{
    sink = 2;
}

} // namespace geometry
