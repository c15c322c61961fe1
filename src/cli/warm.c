#include "cli/warm.h"

#include "cli/failure.h"
#include "common/warm_format.h"
#include "model/profile/load.h"
#include "views/export/formats.h"

#include <errno.h>
#include <fcntl.h>

static char *write_list(const struct hc_profile *profile, GError **error)
{
    char *path = NULL;
    int file = g_file_open_tmp("hotcharge-XXXXXX.warm", &path, error);

    if (file < 0)
        return NULL;

    FILE *stream = fdopen(file, "w");
    if (stream)
        hc_export_warm(profile, stream);
    if (stream && fclose(stream) == 0)
        return path;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write %s: %s", path,
                g_strerror(errno));
    unlink(path);
    g_free(path);
    return NULL;
}

static char *distil(const char *log)
{
    g_autoptr(GError) error = NULL;
    struct hc_profile *profile = hc_profile_load_sums((const char *[]){log, NULL}, NULL, &error);
    char *list = profile ? write_list(profile, &error) : NULL;

    if (!list)
        hc_complain("no warm start: %s", error->message);
    hc_profile_free(profile);
    return list;
}

char *hc_warm_pass_on(const char *path)
{
    const char *variable = hc_settings[HC_WARM_START].variable;
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *whole_path =
        g_build_filename(g_path_is_absolute(path) ? "" : folder, path, NULL);
    int file = open(whole_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (file < 0) {
        hc_complain("no warm start from %s: %s", whole_path, g_strerror(errno));
        return NULL;
    }

    bool is_log = hc_warm_file_is_binary(file);
    close(file);

    char *list = is_log ? distil(whole_path) : NULL;
    if (list || !is_log)
        setenv(variable, list ? list : whole_path, 1);
    return list;
}
