#include <runsheet/cuda.hpp>
#include <runsheet/runsheet.hpp>

#include <iostream>
#include <numeric>
#include <vector>

struct Sum {
    runsheet::bytes read;
};
BOOST_DESCRIBE_STRUCT(Sum, (), (read))

int main() {
    std::vector<int> const values(1'000'000, 1);
    auto const result = runsheet::timed_run(
        [&](Sum& m) {
            m.read += runsheet::bytes{values.size() * sizeof(int)};
            return std::accumulate(values.begin(), values.end(), 0);
        },
        runsheet::cuda_probe{});

    std::cout << result.read.count << " bytes in " << result.total_time.count() << " ns\n";
    if (!result.total_cuda_time) std::cout << result.info.missing.at("total_cuda_time_s") << '\n';
    std::cout << runsheet::to_json(result) << '\n';
}
