/* plain_dwarf.c - a copy of a file's debug sections, none compressed. */
#include "collector/symbols/plain_dwarf.h"

#include <isa-l/igzip_lib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which glibc has from 2.37 on */
enum { CHUNK_BYTES = 256 << 10, INPUT_BYTES = 64 << 10 };

struct copy {
    const struct hc_elf_file *original;
    int descriptor;
    uint64_t end;
    GArray *headers; /* Elf64_Shdr */
    GString *names;
    bool has_failed;
};

/* All zero unless the section is compressed. gelf_getchdr() would read all of it. */
static Elf64_Chdr compression_of(const struct hc_elf_file *file, const GElf_Shdr *header)
{
    Elf64_Chdr compression;
    bool is_read = header->sh_type != SHT_NOBITS && (header->sh_flags & SHF_COMPRESSED) &&
                   header->sh_size > sizeof compression &&
                   hc_elf_file_read_at(file, header->sh_offset, &compression, sizeof compression);
    return is_read ? compression : (Elf64_Chdr){0};
}

bool hc_has_zstd_sections(const struct hc_elf_file *file, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            compression_of(file, &header).ch_type == COMPRESSED_BY_ZSTD)
            return true;
    return false;
}

bool hc_has_compressed_dwarf(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = hc_section_name(elf, section, &header);
        if (header.sh_type != SHT_NOBITS &&
            (g_str_has_prefix(name, ".zdebug_") ||
             (g_str_has_prefix(name, ".debug_") && (header.sh_flags & SHF_COMPRESSED))))
            return true;
    }
    return false;
}

static void write_at(struct copy *copy, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !copy->has_failed;) {
        ssize_t written = pwrite(copy->descriptor, (const char *)bytes + done, size - done,
                                 (off_t)(offset + done));
        copy->has_failed = written <= 0;
        done += written;
    }
}

/* Moves the end past bytes that were written there, and returns where they are. */
static uint64_t claim(struct copy *copy, size_t size)
{
    uint64_t offset = copy->end;
    copy->end = (offset + size + HC_SPARE_BYTES + 7) / 8 * 8;
    return offset;
}

static uint64_t append(struct copy *copy, const void *bytes, size_t size)
{
    write_at(copy, copy->end, bytes, size);
    return claim(copy, size);
}

static void add_header(struct copy *copy, const char *name, uint64_t offset, size_t size)
{
    Elf64_Shdr header = {
        .sh_name = copy->names->len,
        .sh_type = SHT_PROGBITS,
        .sh_offset = offset,
        .sh_size = size,
        .sh_addralign = 1,
    };
    g_string_append_len(copy->names, name, (gssize)strlen(name) + 1);
    g_array_append_val(copy->headers, header);
}

static void add_section(struct copy *copy, const char *name, const void *bytes, size_t size)
{
    add_header(copy, name, append(copy, bytes, size), size);
}

/* ISA-L takes half the time of zlib. */
struct inflation {
    struct inflate_state stream;
    uint64_t offset, end; /* of the input that has not been read */
    uint8_t input[INPUT_BYTES];
    uint8_t output[CHUNK_BYTES];
};

/* Fills the output as far as the stream goes. Returns false if that is damaged or cut short. */
static bool inflate_chunk(struct inflation *job, const struct hc_elf_file *file)
{
    struct inflate_state *stream = &job->stream;
    stream->next_out = job->output;
    stream->avail_out = CHUNK_BYTES;
    while (isal_inflate(stream) == ISAL_DECOMP_OK) {
        if (stream->avail_out == 0 || stream->block_state == ISAL_BLOCK_FINISH)
            return true;

        size_t size = MIN(INPUT_BYTES, job->end - job->offset);
        if (size == 0 || !hc_elf_file_read_at(file, job->offset, job->input, size))
            return false;
        stream->next_in = job->input;
        stream->avail_in = size;
        job->offset += size;
    }
    return false;
}

/* In chunks: elf_compress() would hold the whole section for as long as the file is open. */
static void add_zlib_section(struct copy *copy, const char *name, const GElf_Shdr *header,
                             size_t size)
{
    g_autofree struct inflation *job = g_new(struct inflation, 1);
    isal_inflate_init(&job->stream);
    job->stream.crc_flag = ISAL_ZLIB;
    job->offset = header->sh_offset + sizeof(Elf64_Chdr);
    job->end = header->sh_offset + header->sh_size;

    uint64_t done = 0;
    while (job->stream.block_state != ISAL_BLOCK_FINISH) {
        if (done > size || copy->has_failed || !inflate_chunk(job, copy->original))
            return;
        write_at(copy, copy->end + done, job->output, CHUNK_BYTES - job->stream.avail_out);
        done += CHUNK_BYTES - job->stream.avail_out;
    }
    if (done == size)
        add_header(copy, name, claim(copy, size), size);
}

static void add_zstd_section(struct copy *copy, const char *name, Elf_Scn *section, size_t size)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    char *bytes = g_try_malloc(size);
    if (bytes && data && data->d_size > sizeof(Elf64_Chdr) &&
        ZSTD_decompress(bytes, size, (const char *)data->d_buf + sizeof(Elf64_Chdr),
                        data->d_size - sizeof(Elf64_Chdr)) == size)
        add_section(copy, name, bytes, size);
    g_free(bytes);
}

static void add_if_debug_section(struct copy *copy, Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    const char *name = hc_section_name(elf, section, &header);
    bool is_gnu_zlib = g_str_has_prefix(name, ".zdebug_");
    g_autofree char *plain_name = is_gnu_zlib ? g_strconcat(".", name + 2, NULL) : g_strdup(name);
    if (header.sh_type == SHT_NOBITS ||
        !(g_str_has_prefix(plain_name, ".debug_") || g_str_equal(name, ".gnu_debugaltlink")))
        return;
    if (header.sh_flags & SHF_COMPRESSED) {
        Elf64_Chdr compression = compression_of(copy->original, &header);
        if (compression.ch_type == COMPRESSED_BY_ZSTD)
            add_zstd_section(copy, plain_name, section, compression.ch_size);
        else if (compression.ch_type == ELFCOMPRESS_ZLIB)
            add_zlib_section(copy, plain_name, &header, compression.ch_size);
        return;
    }

    if (is_gnu_zlib)
        elf_compress_gnu(section, 0, 0); /* fails if it has been inflated before */
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (data && data->d_buf)
        add_section(copy, plain_name, data->d_buf, data->d_size);
}

static void write_headers(struct copy *copy, const Elf64_Ehdr *original)
{
    Elf64_Shdr names = {
        .sh_type = SHT_STRTAB,
        .sh_offset = append(copy, copy->names->str, copy->names->len),
        .sh_size = copy->names->len,
    };
    g_array_append_val(copy->headers, names);
    Elf64_Ehdr header = {
        .e_type = original->e_type,
        .e_machine = original->e_machine,
        .e_version = EV_CURRENT,
        .e_shoff = append(copy, copy->headers->data, copy->headers->len * sizeof names),
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof names,
        .e_shnum = copy->headers->len,
        .e_shstrndx = copy->headers->len - 1,
    };
    memcpy(header.e_ident, original->e_ident, EI_NIDENT);
    write_at(copy, 0, &header, sizeof header);
}

bool hc_write_plain_dwarf(const struct hc_elf_file *file, Elf *elf, int descriptor)
{
    const Elf64_Ehdr *original = elf64_getehdr(elf);
    if (!original)
        return false;

    g_autoptr(GArray) headers = g_array_new(FALSE, TRUE, sizeof(Elf64_Shdr));
    g_autoptr(GString) names = g_string_new_len("", 1);
    struct copy copy = {
        .original = file,
        .descriptor = descriptor,
        .end = sizeof *original,
        .headers = g_array_set_size(headers, 1),
        .names = names,
    };
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        add_if_debug_section(&copy, elf, section);
    write_headers(&copy, original);
    return !copy.has_failed && headers->len < SHN_LORESERVE;
}

int hc_plain_dwarf_copy(const struct hc_elf_file *file, Elf *elf)
{
    int descriptor = memfd_create("dwarf", MFD_CLOEXEC);
    if (descriptor < 0 || hc_write_plain_dwarf(file, elf, descriptor))
        return descriptor;
    close(descriptor);
    return -1;
}
