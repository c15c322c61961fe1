/* embedder.c - `embedder LIBPYTHON` works for a while, and only then loads Python and runs it. */
#include "support/target.h"

#include <dlfcn.h>

static const char SCRIPT[] = "import time\n"
                             "def embedded():\n"
                             "    end = time.thread_time() + 0.1\n"
                             "    while time.thread_time() < end:\n"
                             "        sum(range(100000))\n"
                             "embedded()\n";

#ifdef IS_LINKED
/* So the program has a copy of this, and the library uses that. */
extern char PyCode_Type[];
char *volatile named_type;
#endif

static BURNER(before_python)

    int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
#ifdef IS_LINKED
    named_type = PyCode_Type;
#endif
    before_python(50);

    void *python = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    REQUIRE(python);
    for (int life = 0; life < 2; life++) {
        ((void (*)(void))dlsym(python, "Py_Initialize"))();
        REQUIRE(((int (*)(const char *))dlsym(python, "PyRun_SimpleString"))(SCRIPT) == 0);
        ((void (*)(void))dlsym(python, "Py_Finalize"))();
    }
    return 0;
}
