/* A halo exchange: each rank owns a strip of a ring on its own card, and shifts it along.
 *
 * Usage: mpirun halo [host|device|ipc]. The halo goes through host memory, straight from the card
 * through a CUDA-aware MPI, or from the neighbour's card memory through CUDA IPC (one node). */
#include <cuda_runtime_api.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 1024, STEPS = 100 };

#define CHECK(call)                                               \
    do {                                                          \
        cudaError_t error = (call);                               \
        if (error != cudaSuccess) {                               \
            fprintf(stderr, "%s: error %d\n", #call, (int)error); \
            MPI_Abort(MPI_COMM_WORLD, 1);                         \
        }                                                         \
    } while (0)

static int left;
static int right;

static void pass_right(const void *out, void *in, int size)
{
    MPI_Sendrecv(out, size, MPI_BYTE, right, 0, in, size, MPI_BYTE, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static int *open_left_strip(int *strip)
{
    cudaIpcMemHandle_t mine;
    cudaIpcMemHandle_t theirs;
    void *memory = NULL;
    CHECK(cudaIpcGetMemHandle(&mine, strip));
    pass_right(&mine, &theirs, sizeof mine);
    CHECK(cudaIpcOpenMemHandle(&memory, theirs, cudaIpcMemLazyEnablePeerAccess));
    return memory;
}

/* The strip's first cell is the halo, which takes the left neighbour's last cell. */
static void exchange(const char *way, int *strip, const int *left_strip)
{
    int out = 0;
    int in = 0;
    CHECK(cudaDeviceSynchronize());
    if (left_strip) {
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(cudaMemcpy(strip, left_strip + CELLS, sizeof in, cudaMemcpyDefault));
        CHECK(cudaDeviceSynchronize());
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(way, "device") == 0) {
        pass_right(strip + CELLS, strip, sizeof in);
    } else {
        CHECK(cudaMemcpy(&out, strip + CELLS, sizeof out, cudaMemcpyDefault));
        pass_right(&out, &in, sizeof in);
        CHECK(cudaMemcpy(strip, &in, sizeof in, cudaMemcpyDefault));
    }
}

static int select_card(void)
{
    MPI_Comm node;
    int local_rank = 0;
    int cards = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    CHECK(cudaGetDeviceCount(&cards));
    CHECK(cudaSetDevice(local_rank % cards));
    return local_rank % cards;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    left = (rank + ranks - 1) % ranks;
    right = (rank + 1) % ranks;
    const char *way = argc > 1 ? argv[1] : "host";
    int card = select_card();

    int cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = rank * CELLS + i;
    int *strip = NULL;
    int *scratch = NULL;
    CHECK(cudaMalloc((void **)&strip, sizeof cells + sizeof *cells));
    CHECK(cudaMalloc((void **)&scratch, sizeof cells));
    CHECK(cudaMemcpy(strip + 1, cells, sizeof cells, cudaMemcpyDefault));
    const int *left_strip = strcmp(way, "ipc") == 0 && ranks > 1 ? open_left_strip(strip) : NULL;
    for (int step = 0; step < STEPS; step++) {
        exchange(way, strip, left_strip);
        CHECK(cudaMemcpy(scratch, strip, sizeof cells, cudaMemcpyDefault));
        CHECK(cudaMemcpy(strip + 1, scratch, sizeof cells, cudaMemcpyDefault));
    }
    CHECK(cudaMemcpy(cells, strip + 1, sizeof cells, cudaMemcpyDefault));

    int wrong = 0;
    for (int i = 0; i < CELLS; i++)
        wrong += cells[i] != ((ranks + rank) * CELLS + i - STEPS) % (ranks * CELLS);
    printf("rank %d on card %d: %d cells wrong\n", rank, card, wrong);
    MPI_Finalize();
    return wrong != 0;
}
