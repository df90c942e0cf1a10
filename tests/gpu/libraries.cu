// cuBLAS or cuFFT as the first use of the context. Each holds a runtime of its own.
#include <cublas_v2.h>
#include <cufft.h>

#include <cstdio>
#include <cstring>

int main(int argc, char **argv)
{
    const bool blas = argc > 1 && strcmp(argv[1], "blas") == 0;
    cublasHandle_t handle = nullptr;
    cufftHandle plan = 0;
    printf("%d", cudaSetDevice(0));
    printf(" %d", blas ? (int)cublasCreate(&handle) : (int)cufftPlan1d(&plan, 4, CUFFT_C2C, 1));

    float values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    float *device = nullptr;
    const float two = 2;
    cudaMalloc(&device, sizeof values);
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice);
    auto *pairs = reinterpret_cast<cufftComplex *>(device);
    printf(" %d", blas ? (int)cublasSscal(handle, 8, &two, device, 1)
                       : (int)cufftExecC2C(plan, pairs, pairs, CUFFT_FORWARD));
    cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
    printf(" %g %g\n", values[0], values[7]);
    return cudaGetLastError();
}
