/* impostor.c - exports what a Python does. VERSION, CODE_SIZE and RUNTIME say what kind. */
#include "support/target.h"

#ifndef CODE_SIZE
#define CODE_SIZE 0
#endif
#ifndef RUNTIME
#define RUNTIME 0
#endif

#ifdef VERSION
const unsigned long Py_Version = VERSION;
#endif
unsigned long PyCode_Type[8] = {[4] = CODE_SIZE};
unsigned long _PyRuntime[128] = {RUNTIME};

BURNER(_PyEval_EvalFrameDefault)

int main(void)
{
    _PyEval_EvalFrameDefault(100);
    STAY_ON_STACK();
    return 0;
}
