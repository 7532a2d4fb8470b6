/* For tests, whose small cases would otherwise never reach the kernels of large ones. */
#ifndef GL_CUDA_LANES_H
#define GL_CUDA_LANES_H

#include "device/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With 1 or 4, the GPU spreads no state of Poseidon2 over more lanes; with 1, no state at all,
 * and no BLAKE3 row. With 1, a transform of any size also takes radix 32 where it can. */
void gl_cuda_limit_lanes(gl_device *gpu, uint32_t most_lanes);

#ifdef __cplusplus
}
#endif

#endif
