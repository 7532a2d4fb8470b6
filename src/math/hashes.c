#include "math/hashes.h"

const char *goldleaf_hash_name(goldleaf_hash hash)
{
    return (uint32_t)hash < GL_N_HASHES ? gl_hash_spec_of(hash).name : NULL;
}
