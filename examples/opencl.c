/* Waits in clFinish for 20 kernels of about 40 ms, on the first platform's first device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <time.h>

enum { KERNELS = 20 };

static double ms_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(void)
{
    const char *source = "kernel void work(global uint *x) {"
                         "  uint v = *x;"
                         "  for (uint i = 0; i < 18000000; i++) v = v * v + 1013904223u;"
                         "  *x = v; }";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_uint value = 1;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fputs("no OpenCL device\n", stderr);
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "work", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);

    double wall = 0;
    double cpu = 0;
    for (int i = -1; i < KERNELS; i++) {
        if (i == 0) {
            wall = ms_on(CLOCK_MONOTONIC);
            cpu = ms_on(CLOCK_PROCESS_CPUTIME_ID);
        }
        if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL) ||
            clFinish(queue))
            return 1;
    }
    fprintf(stderr, "wait opencl: %.3f ms\ncpu opencl: %.3f ms\n",
            (ms_on(CLOCK_MONOTONIC) - wall) / KERNELS,
            (ms_on(CLOCK_PROCESS_CPUTIME_ID) - cpu) / KERNELS);
    return 0;
}
