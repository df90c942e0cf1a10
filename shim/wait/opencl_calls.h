/* The OpenCL functions that wait, as OPENCL_EXPORT(name, watcher, position). For one that enqueues,
 * the position is that of its wait list's length. Included wherever the list is needed. */
OPENCL_EXPORT(clFinish, before_finish, 0)
OPENCL_EXPORT(clWaitForEvents, before_wait, 0)
OPENCL_EXPORT(clEnqueueReadBuffer, before_transfer, 6)
OPENCL_EXPORT(clEnqueueWriteBuffer, before_transfer, 6)
OPENCL_EXPORT(clEnqueueReadBufferRect, before_transfer, 11)
OPENCL_EXPORT(clEnqueueWriteBufferRect, before_transfer, 11)
OPENCL_EXPORT(clEnqueueReadImage, before_transfer, 8)
OPENCL_EXPORT(clEnqueueWriteImage, before_transfer, 8)
OPENCL_EXPORT(clEnqueueMapBuffer, before_transfer, 6)
OPENCL_EXPORT(clEnqueueMapImage, before_transfer, 8)
OPENCL_EXPORT(clEnqueueSVMMap, before_svm_transfer, 5)
OPENCL_EXPORT(clEnqueueSVMMemcpy, before_svm_transfer, 5)
