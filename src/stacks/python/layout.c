#include "stacks/python/layout.h"

enum { VERSIONS = HC_NEWEST_PYTHON - HC_OLDEST_PYTHON + 1 };

/* clang-format off */
static const uint16_t offsets[HC_PY_FIELDS][VERSIONS] = {
    /*                               3.10 3.11 3.12 3.13 3.14 */
    [HC_PY_RUNTIME_FINALIZING] =   {  16,  24,  24,  32,  32},
    [HC_PY_RUNTIME_INTERPRETERS] = {  32,  40,  40,  40,  40},
    [HC_PY_INTERPRETER_NEXT] =     {   0,   0,   0,  64,  64},
    [HC_PY_INTERPRETER_THREADS] =  {   8,  16,  72,  72,  72},
    [HC_PY_THREAD_NEXT] =          {   8,   8,   8, 168, 192},
    [HC_PY_THREAD_ID] =            { 176, 152, 136, 192, 216},
    [HC_PY_THREAD_FRAME] =         {  24,   0,   0, 184, 208},
    [HC_PY_THREAD_CHUNK] =         {   0, 296, 232, 208, 232},
    [HC_PY_FRAME_PREVIOUS] =       {  24,  48,   8, 232, 256},
    [HC_PY_FRAME_CODE] =           {  32,  32,   0, 240, 264},
    [HC_PY_FRAME_INSTRUCTION] =    {  96,  56,  56, 248, 272},
    [HC_PY_FRAME_OWNER] =          { 108,  69,  70, 264, 288},
    [HC_PY_CODE_NAME] =            { 112, 128, 128, 296, 336},
    [HC_PY_CODE_FILE] =            { 104, 112, 112, 280, 320},
    [HC_PY_CODE_FIRST_LINE] =      {  40,  72,  68, 312, 352},
    [HC_PY_CODE_LINE_TABLE] =      { 120, 136, 136, 304, 344},
    [HC_PY_CODE_END] =             { 176, 184, 192, 344, 384},
    [HC_PY_THREAD_CFRAME] =        {  48,  56,  56,   0,   0},
    [HC_PY_CFRAME_PREVIOUS] =      {   8,  16,   8,   0,   0},
    [HC_PY_CFRAME_FRAME] =         {   0,   8,   0,   0,   0},
    [HC_PY_ASCII_END] =            {  48,  48,  40,  40,  40},
    [HC_PY_COMPACT_END] =          {  72,  72,  56,  56,  56},
};
/* clang-format on */

bool hc_python_layout_of(int minor_version, uint16_t layout[HC_PY_FIELDS])
{
    if (minor_version < HC_OLDEST_PYTHON || minor_version > HC_NEWEST_PYTHON)
        return false;
    for (int field = 0; field < HC_PY_FIELDS; field++)
        layout[field] = offsets[field][minor_version - HC_OLDEST_PYTHON];
    return true;
}
