/* hottest.c - samples some work, and prints the library's name for the hottest function. */
#include "hotcharge.h"
#include "support/target.h"

#include <dlfcn.h>

static void *plugin;

static BURNER(own_work);

static hotcharge_code hottest_in(void (*work)(double))
{
    struct hotcharge_entry hottest;

    REQUIRE(work && hotcharge_start() == 0);
    work(200);
    REQUIRE(hotcharge_stop() == 0 && hotcharge_top(&hottest, 1) == 1);
    return hottest.code;
}

static hotcharge_code hottest_in_plugin(void)
{
    plugin = dlopen("./plugin.so", RTLD_NOW);
    REQUIRE(plugin);
    return hottest_in((void (*)(double))dlsym(plugin, "plugin_work"));
}

static void print_name(hotcharge_code code)
{
    char name[128];
    char cut[4];
    int length = hotcharge_code_name(code, name, sizeof name);

    REQUIRE(length == (int)strlen(name));
    REQUIRE(hotcharge_code_name(code, cut, sizeof cut) == length && strlen(cut) == sizeof cut - 1);
    puts(name);
}

static void name_own(void)
{
    print_name(hottest_in(own_work));
}

static void name_plugin(void)
{
    print_name(hottest_in_plugin());
}

static void name_replaced(void)
{
    hotcharge_code code = hottest_in_plugin();

    REQUIRE(rename("other.so", "plugin.so") == 0);
    print_name(code);
}

static void name_unloaded(void)
{
    hotcharge_code code = hottest_in_plugin();

    REQUIRE(dlclose(plugin) == 0);
    REQUIRE(hotcharge_code_name(code, NULL, 0) == -ENOENT);
}

int main(int argc, char **argv)
{
    static const struct target_case cases[] = {
        {"own", name_own},
        {"plugin", name_plugin},
        {"replaced", name_replaced},
        {"unloaded", name_unloaded},
        {0},
    };

    return run_case(cases, argc, argv);
}
