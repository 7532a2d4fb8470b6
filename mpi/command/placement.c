#include "command.h"

#include <mpi.h>
#include <sched.h>

/* Each core that this rank may use counts for one over the number of ranks that may use it, which
 * is right whether the launcher binds ranks to cores, to sockets or to nothing. */
static uint64_t share_of_cores(MPI_Comm machine)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    int users[CPU_SETSIZE];
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &allowed) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);

    double share = 1e-6; /* so that thirds add up to a whole */
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &allowed))
            share += 1.0 / users[core];
    return share < 1 ? 1 : (uint64_t)share;
}

/* Writes the indices of the usable GPUs, and returns how many there are. */
static size_t list_gpus(uint32_t *indices, size_t capacity)
{
    goldleaf_device_info devices[64];
    const size_t n_devices = goldleaf_devices(devices, CLI_LENGTH(devices));
    size_t n = 0;
    for (size_t i = 0; i < n_devices && i < CLI_LENGTH(devices) && n < capacity; i++)
        if (devices[i].device == GOLDLEAF_DEVICE_CUDA && devices[i].available)
            indices[n++] = devices[i].cuda_index;
    return n;
}

void gm_place_rank(cli_arguments *arguments)
{
    MPI_Comm machine;
    int rank, ranks;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_size(machine, &ranks);
    const uint64_t cores = share_of_cores(machine);
    MPI_Comm_free(&machine);
    if (!arguments->threads)
        arguments->threads = cores;

    if (arguments->device == GOLDLEAF_DEVICE_CPU || arguments->has_cuda_index)
        return;
    uint32_t gpus[64];
    const size_t n_gpus = list_gpus(gpus, CLI_LENGTH(gpus));
    /* Ranks get equal shares of the work, so a GPU for only some of them would gain nothing. */
    if (arguments->device == GOLDLEAF_DEVICE_AUTO && n_gpus < (size_t)ranks)
        arguments->device = GOLDLEAF_DEVICE_CPU;
    else if (n_gpus)
        arguments->cuda_index = gpus[(size_t)rank % n_gpus];
}
