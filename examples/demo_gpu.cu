// Copies a text to the GPU and counts its bytes there. Run with --profile-cuda.
#include <runsheet/runsheet.hpp>

#include <stdexcept>
#include <vector>

__global__ void histogram(unsigned char const* text, unsigned size, unsigned* counts) {
    unsigned const at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < size) atomicAdd(&counts[text[at]], 1);
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error{cudaGetErrorString(error)};
}

static void count_bytes(runsheet::state& state) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) state.skip("there is no GPU");
    auto const size = state.axis<unsigned>("size");
    std::vector<unsigned char> text(size);
    for (unsigned i = 0; i < size; ++i) text[i] = static_cast<unsigned char>(i * i / 7);
    unsigned char* device_text = nullptr;
    unsigned* counts = nullptr;
    check(cudaMalloc(&device_text, size));
    check(cudaMalloc(&counts, 256 * sizeof *counts));

    state.measure([&] { // No sync is needed: the harness waits for the GPU inside the clock.
        check(cudaMemcpyAsync(device_text, text.data(), size, cudaMemcpyHostToDevice));
        check(cudaMemsetAsync(counts, 0, 256 * sizeof *counts));
        histogram<<<(size + 255) / 256, 256>>>(device_text, size, counts);
        check(cudaGetLastError());
    });
    check(cudaFree(device_text));
    check(cudaFree(counts));
}

static runsheet::registration const on_gpu{[](runsheet::suite& suite) {
    suite.add("gpu_histogram", count_bytes).axis("size", {1 << 24});
}};
