/* arguments.c - addresses and tokens, as people type and save them. */
#include "support/support.h"
#include "views/serve/listener.h"
#include "views/serve/token.h"

static const struct {
    const char *text;
    struct hc_address address;
} addresses[] = {
    {"127.0.0.1:0", {"127.0.0.1", 0}},
    {" localhost:6060 ", {"localhost", 6060}},
    {"my-host.example", {"my-host.example", 0}},
    {"[::1]:65535", {"::1", 65535}},
    {"[fe80::1%eth0]", {"fe80::1%eth0", 0}},
    {":6060", {"127.0.0.1", 6060}},
    {"6060", {"127.0.0.1", 6060}},
};

START_TEST(an_address_is_understood)
{
    struct hc_address address;

    ck_assert(hc_address_parse(addresses[_i].text, &address));
    ck_assert_str_eq(address.host, addresses[_i].address.host);
    ck_assert_int_eq(address.port, addresses[_i].address.port);
}

START_TEST(what_is_no_address_is_refused)
{
    static const char *const texts[] = {"",    ":",  "::1:6060", "a:65536", "65536",  "a:-1",
                                        "a:b", "a:", "[::1",     "[]:1",    "a b:80", "\xff:1"};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_msg(!hc_address_parse(texts[i], &(struct hc_address){0}), "%s", texts[i]);
}

START_TEST(a_token_is_the_same_however_it_was_saved)
{
    static const char *const files[] = {"a/b+=", "a/b+=\n", " a/b+=\r\n\r\n",
                                        "\xef\xbb\xbf"
                                        "a/b+=\r\n"};

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_file_set_contents("token", files[i], -1, NULL);
        g_autofree char *token = hc_token_read("token", NULL);

        ck_assert_pstr_eq(token, "a/b+=");
    }
}

static const char *const bad_files[][2] = {
    {": >token", "empty"},
    {"printf '\\357\\273\\277\\r\\n' >token", "empty"},
    {"printf 'secret\\nsecond\\n' >token", "one word"},
    {"printf 's\\0e\\0' >token", "one word"},
    {"ln -s /dev/zero token", "limit"},
    {"mkdir token", "directory"},
    {"true", "No such file"},
};

START_TEST(a_bad_token_file_is_explained)
{
    struct outcome outcome =
        shell("%s; \"$HOTCHARGE\" serve --token-file token $$", bad_files[_i][0]);

    ck_assert_int_eq(outcome.status, 1);
    assert_contains(outcome.err, bad_files[_i][1]);
    assert_lacks(outcome.err, "secret");
}

START_TEST(only_the_whole_token_admits)
{
    ck_assert_pstr_eq(hc_token_admit("abc", "/abc", NULL), "");
    ck_assert_pstr_eq(hc_token_admit("abc", "/abc/x", "Bearer other"), "/x");
    ck_assert_pstr_eq(hc_token_admit("abc", "/x", "bearer  abc "), "/x");
    for (const char **near = (const char *[]){"", "ab", "abcd", "abC", "xbc", NULL}; *near;
         near++) {
        g_autofree char *path = g_strconcat("/", *near, NULL);
        g_autofree char *header = g_strconcat("Bearer ", *near, NULL);

        ck_assert_ptr_null(hc_token_admit("abc", path, header));
    }
    ck_assert_ptr_null(hc_token_admit("abc", "", "Basic abc"));
}

START_TEST(only_a_process_is_served)
{
    struct outcome outcome = shell("\"$HOTCHARGE\" serve 2147483647");

    ck_assert_int_eq(outcome.status, 1);
    ck_assert_str_eq(outcome.out, "");
    assert_contains(outcome.err, "there is no process");
    ck_assert_int_eq(shell("\"$HOTCHARGE\" serve hotcharge.jitlog").status, 2);
}

START_TEST(other_commands_do_not_load_the_http_library)
{
    const char *loaded = shell("LD_DEBUG=files \"$HOTCHARGE\" --version").err;

    assert_contains(loaded, "libglib");
    assert_lacks(loaded, "libmicrohttpd");
}

TEST_CASE("arguments")
{
    tcase_add_loop_test(tests, an_address_is_understood, 0, G_N_ELEMENTS(addresses));
    tcase_add_test(tests, what_is_no_address_is_refused);
    tcase_add_test(tests, a_token_is_the_same_however_it_was_saved);
    tcase_add_loop_test(tests, a_bad_token_file_is_explained, 0, G_N_ELEMENTS(bad_files));
    tcase_add_test(tests, only_the_whole_token_admits);
    tcase_add_test(tests, only_a_process_is_served);
    tcase_add_test(tests, other_commands_do_not_load_the_http_library);
}
