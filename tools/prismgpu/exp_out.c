#include "exp_out.h"

#include "npy.h"

#include <inttypes.h>

bool exp_writer_start(exp_writer *writer, output *file, sampling *source) {
    *writer = (exp_writer){0};
    if (!file->name) {
        return true;
    }
    if (!output_open(file)) {
        return false;
    }
    const bool needs_count = source->postselects && !file->temporary && !source->is_counted;
    if (needs_count && !sampling_count(source, (prism_count_options){0})) {
        return false;
    }
    *writer = (exp_writer){
        .file = file,
        .columns = prism_sampler_get_info(source->sampler)->num_expectations,
        .announced = source->is_counted ? source->tally.accepted : source->shots.shots,
    };
    npy_write_table_header(writer->announced, writer->columns, file->stream);
    return stream_flush(file->stream, file->name);
}

bool exp_writer_put(exp_writer *writer, const prism_shot_bits *chunk) {
    if (!writer->file) {
        return true;
    }
    writer->rows += chunk->shots;
    const size_t count = chunk->shots * writer->columns;
    return fwrite(chunk->expectations, sizeof(double), count, writer->file->stream) == count ||
           cannot_write(writer->file->name);
}

bool exp_writer_finish(exp_writer *writer) {
    const output *file = writer->file;
    if (!file || writer->rows == writer->announced) {
        return true;
    }
    if (!file->temporary) {
        return complain("%s announces %" PRIu64 " rows, but %" PRIu64 " shots were accepted",
                        file->name, writer->announced, writer->rows);
    }
    if (fseek(file->stream, 0, SEEK_SET) != 0) {
        return cannot_write(file->name);
    }
    npy_write_table_header(writer->rows, writer->columns, file->stream);
    return true;
}
