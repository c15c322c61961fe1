/* plain_dwarf.c - a copy of a file's debug sections, none compressed. */
#include "collector/symbols/plain_dwarf.h"

#include <isa-l/igzip_lib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which glibc has from 2.37 on */
enum { CHUNK_BYTES = 256 << 10 };

struct copy {
    int descriptor;
    uint64_t end;
    GArray *headers; /* Elf64_Shdr */
    GString *names;
    bool has_failed;
};

static bool is_zstd(Elf_Scn *section, const GElf_Shdr *header, GElf_Chdr *compression)
{
    return header->sh_type != SHT_NOBITS && (header->sh_flags & SHF_COMPRESSED) &&
           gelf_getchdr(section, compression) && compression->ch_type == COMPRESSED_BY_ZSTD;
}

bool hc_has_zstd_sections(Elf *elf)
{
    GElf_Shdr header;
    GElf_Chdr compression;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && is_zstd(section, &header, &compression))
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

/*
 * In chunks: elf_compress() would hold the whole section for as long as the file is open. ISA-L
 * takes half the time of zlib.
 */
static void add_zlib_section(struct copy *copy, const char *name, Elf_Scn *section, size_t size)
{
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || data->d_size <= sizeof(Elf64_Chdr))
        return;

    g_autofree struct inflate_state *stream = g_new(struct inflate_state, 1);
    isal_inflate_init(stream);
    stream->crc_flag = ISAL_ZLIB;
    stream->next_in = (uint8_t *)data->d_buf + sizeof(Elf64_Chdr);
    stream->avail_in = MIN(data->d_size - sizeof(Elf64_Chdr), UINT32_MAX);

    g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
    uint64_t done = 0;
    do {
        stream->next_out = chunk;
        stream->avail_out = CHUNK_BYTES;
        if (isal_inflate(stream) != ISAL_DECOMP_OK)
            return;
        write_at(copy, copy->end + done, chunk, CHUNK_BYTES - stream->avail_out);
        done += CHUNK_BYTES - stream->avail_out;
    } while (stream->avail_out == 0 && stream->block_state != ISAL_BLOCK_FINISH && done <= size &&
             !copy->has_failed);
    if (stream->block_state == ISAL_BLOCK_FINISH && done == size)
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
    GElf_Chdr compression;
    const char *name = hc_section_name(elf, section, &header);
    bool is_gnu_zlib = g_str_has_prefix(name, ".zdebug_");
    g_autofree char *plain_name = is_gnu_zlib ? g_strconcat(".", name + 2, NULL) : g_strdup(name);
    if (header.sh_type == SHT_NOBITS ||
        !(g_str_has_prefix(plain_name, ".debug_") || g_str_equal(name, ".gnu_debugaltlink")))
        return;
    if (is_zstd(section, &header, &compression)) {
        add_zstd_section(copy, plain_name, section, compression.ch_size);
        return;
    }
    if (header.sh_flags & SHF_COMPRESSED) {
        if (gelf_getchdr(section, &compression) && compression.ch_type == ELFCOMPRESS_ZLIB)
            add_zlib_section(copy, plain_name, section, compression.ch_size);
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

bool hc_write_plain_dwarf(Elf *elf, int descriptor)
{
    const Elf64_Ehdr *original = elf64_getehdr(elf);
    if (!original)
        return false;

    g_autoptr(GArray) headers = g_array_new(FALSE, TRUE, sizeof(Elf64_Shdr));
    g_autoptr(GString) names = g_string_new_len("", 1);
    struct copy copy = {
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

int hc_plain_dwarf_copy(Elf *elf)
{
    int descriptor = memfd_create("dwarf", MFD_CLOEXEC);
    if (descriptor < 0 || hc_write_plain_dwarf(elf, descriptor))
        return descriptor;
    close(descriptor);
    return -1;
}
