/* prismgpu: quantum circuit simulation on the CPU and on NVIDIA GPUs.
 *
 * The library never prints, exits or aborts. It links to no CUDA library and loads none until a
 * GPU is wanted. No thread that it starts outlives the call that started it. */
#ifndef PRISMGPU_H
#define PRISMGPU_H

#include "prismgpu/base.h"
#include "prismgpu/builder.h"
#include "prismgpu/circuit.h"
#include "prismgpu/context.h"
#include "prismgpu/error_model.h"
#include "prismgpu/run.h"
#include "prismgpu/sampler.h"
#include "prismgpu/statevector.h"
#include "prismgpu/tableau.h"

#endif
