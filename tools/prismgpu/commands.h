#ifndef PRISMGPU_COMMANDS_H
#define PRISMGPU_COMMANDS_H

#include "flags.h"

/* Each returns whether it succeeded, and has complained if not. */
bool command_count(const flags *given, prism_context *context);
bool command_info(const flags *given, prism_context *context);
bool command_run(const flags *given, prism_context *context);
bool command_sample(const flags *given, prism_context *context); /* and detect, and sample_dem */

#endif
