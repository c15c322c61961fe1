/* seed.c - writes a small log that holds some of everything, for the fuzzer to start from. */
#include "model/profile/example.h"

#include <stdio.h>

int main(void)
{
    struct hc_profile *profile = hc_profile_new();
    g_autoptr(GByteArray) log = record_run(profile, 1);

    hc_profile_free(profile);
    return fwrite(log->data, 1, log->len, stdout) != log->len;
}
