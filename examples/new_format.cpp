// A further format, as docs/architecture.md describes: logfmt, which is key=value between spaces.
#include <runsheet/runsheet.hpp>

#include <iostream>

namespace runsheet::detail {

struct logfmt_format : json_format {
    static constexpr std::string_view null{};
};

template <schema Schema>
std::string to_logfmt(Schema const& row) {
    std::string line;
    text_buffer out{line};
    for_each_field<Schema>([&]<class Field>(Field) {
        if (Field::key != keys<Schema>.front()) out.put(" ");
        out.put(Field::key);
        out.put("=");
        Field::read(row, [&](auto const& value) { put_value<logfmt_format>(out, value); });
    });
    out.flush();
    return line;
}

} // namespace runsheet::detail

int main() {
    runsheet::CacheTimings const cache{.get_time = std::chrono::microseconds{250}, .hits = 1};
    std::cout << runsheet::detail::to_logfmt(cache) << '\n';
}
