// One product of two matrices with cuBLAS.
#include "common.cuh"

#include <cublas_v2.h>
#include <vector>

int main()
{
    constexpr int SIDE = 512;
    std::vector<float> values(static_cast<size_t>(SIDE) * SIDE, 1);
    const size_t bytes = values.size() * sizeof(float);
    const float one = 1;
    const float zero = 0;
    float *factor = nullptr;
    float *product = nullptr;
    cublasHandle_t blas = nullptr;
    CHECK(cudaMalloc(&factor, bytes));
    CHECK(cudaMalloc(&product, bytes));
    CHECK(cudaMemcpy(factor, values.data(), bytes, cudaMemcpyHostToDevice));
    if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS ||
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, factor, SIDE, factor,
                    SIDE, &zero, product, SIDE) != CUBLAS_STATUS_SUCCESS)
        return 1;
    CHECK(cudaMemcpy(values.data(), product, bytes, cudaMemcpyDeviceToHost));
    printf("%g\n", values.back());
}
