#include "collector/sources/recorder.h"

void hc_recorder_init(struct hc_recorder *recorder, struct hc_catalog *catalog,
                      struct hc_symbols *symbols, uint64_t start_ns)
{
    *recorder = (struct hc_recorder){
        .catalog = catalog,
        .namer = hc_namer_new(catalog, symbols),
        .fingerprints = hc_fingerprints_new(catalog),
        .start_ns = start_ns,
    };
    hc_window_init(&recorder->window);
    hc_last_stack_init(&recorder->last_stack);
    hc_heat_init(&recorder->heat);
    hc_recorder_adopt_settings(recorder, 0, recorder->window.settings);
}

void hc_recorder_clear(struct hc_recorder *recorder)
{
    hc_last_stack_clear(&recorder->last_stack);
    hc_heat_clear(&recorder->heat);
    hc_fingerprints_free(recorder->fingerprints);
    hc_namer_free(recorder->namer);
    hc_window_clear(&recorder->window);
}

void hc_recorder_set(struct hc_recorder *recorder, uint64_t time_ns, enum hc_setting_id id,
                     double value)
{
    hc_ledger_set(&recorder->heat.ledger, id, value);
    hc_window_set(&recorder->window, time_ns, id, value);
    if (id == HC_HZ)
        recorder->window.period_ns = (uint64_t)(HC_NS_A_SECOND / value);
}

void hc_recorder_adopt_settings(struct hc_recorder *recorder, uint64_t time_ns,
                                const double settings[HC_NUMERIC_SETTINGS])
{
    for (int id = 0; id < HC_NUMERIC_SETTINGS; id++)
        if (id != HC_TOTAL)
            hc_recorder_set(recorder, time_ns, id, settings[id]);
}

const struct hc_process *hc_recorder_add_process(struct hc_recorder *recorder,
                                                 const struct hc_process *parent, pid_t pid,
                                                 const char *command)
{
    const struct hc_process *process =
        hc_catalog_add_process(recorder->catalog, parent, pid, command);

    g_ptr_array_add(recorder->window.processes, (void *)process);
    return process;
}

void hc_recorder_set_first_process(struct hc_recorder *recorder, const struct hc_process *process)
{
    recorder->first_process = process;
    recorder->window.command = process->command;
}

void hc_recorder_count_damage(struct hc_recorder *recorder, uint64_t records)
{
    if (records > 0)
        hc_notes_add(&recorder->window.losses, "damaged", NULL, records);
}

void hc_recorder_update_window(struct hc_recorder *recorder, uint64_t wall_ns,
                               struct hc_cpu_time cpu)
{
    struct hc_window *window = &recorder->window;

    hc_last_stack_forget(&recorder->last_stack); /* so that what is in use is seen to be */
    hc_fingerprints_gather(recorder->fingerprints);
    window->wall_ns = MAX(hc_window_end_ns(window), wall_ns) - window->start_ns;
    window->user_ns += (gint64)(cpu.user_ns - recorder->cpu.user_ns);
    window->system_ns += (gint64)(cpu.system_ns - recorder->cpu.system_ns);
    window->has_kernel_times = true;
    recorder->cpu = cpu;
}

void hc_recorder_keep(const struct hc_recorder *recorder, struct hc_sweep *sweep)
{
    hc_window_keep(&recorder->window, sweep);
    hc_sweep_keep(sweep, HC_PROCESSES, recorder->first_process);
    hc_namer_keep(recorder->namer, sweep);
}

void hc_recorder_sweep(struct hc_recorder *recorder, const struct hc_sweep *sweep)
{
    hc_last_stack_forget(&recorder->last_stack);
    hc_heat_sweep(&recorder->heat, sweep);
    hc_fingerprints_sweep(recorder->fingerprints, sweep);
}
